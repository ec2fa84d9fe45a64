#include "mpi/messages.hpp"

#include <chrono>
#include <thread>

namespace chaosweep::mpi {
namespace {

/// MPI counts in int. A message goes in parts of this size, and ends with a shorter one.
constexpr std::size_t part_bytes = std::size_t{1} << 30U;
constexpr int tag = 0;

/// Polls `test`, doubling the pause up to 1 ms, which is a hundredth of a typical tile's time.
template <class Test>
void sleep_until(Test test) {
  constexpr std::chrono::microseconds longest(1000);
  for (std::chrono::microseconds pause(10); !test(); pause = std::min(2 * pause, longest)) {
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void wait(MPI_Request& request) {
  sleep_until([&] {
    int finished = 0;
    MPI_Test(&request, &finished, MPI_STATUS_IGNORE);
    return finished != 0;
  });
}

void send(int rank, std::span<const std::byte> message) {
  for (std::size_t size = part_bytes; size == part_bytes; message = message.subspan(size)) {
    size = std::min(message.size(), part_bytes);
    MPI_Send(message.data(), static_cast<int>(size), MPI_BYTE, rank, tag, MPI_COMM_WORLD);
  }
}

Message receive(int rank) {
  Message message{rank, {}};
  for (int size = part_bytes; size == static_cast<int>(part_bytes);) {
    MPI_Status status{};
    sleep_until([&] {
      int found = 0;
      // A probe may only advance MPI's progress, so that the next probe finds the message.
      for (int tries = 0; tries < 2 && found == 0; ++tries) {
        MPI_Iprobe(message.rank, tag, MPI_COMM_WORLD, &found, &status);
      }
      return found != 0;
    });
    message.rank = status.MPI_SOURCE;
    MPI_Get_count(&status, MPI_BYTE, &size);
    const std::size_t before = message.bytes.size();
    message.bytes.resize(before + size);
    MPI_Recv(message.bytes.data() + before, size, MPI_BYTE, message.rank, tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  }
  return message;
}

void broadcast(Bytes& bytes, int root) {
  std::uint64_t size = bytes.size();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&size, 1, MPI_UINT64_T, root, MPI_COMM_WORLD, &request);
  wait(request);
  bytes.resize(size);
  for (std::size_t first = 0; first < size; first += part_bytes) {
    MPI_Bcast(bytes.data() + first, static_cast<int>(std::min(size - first, part_bytes)), MPI_BYTE,
              root, MPI_COMM_WORLD);
  }
}

}  // namespace chaosweep::mpi
