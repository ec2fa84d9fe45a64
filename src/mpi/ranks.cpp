#include "mpi/ranks.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "mpi/dealing.hpp"
#include "mpi/messages.hpp"
#include "sweep/threads.hpp"

namespace chaosweep::mpi {
namespace {

/// In rising severity. Only the worst is reported, since one rank's failure cancels the others.
enum Trouble : std::uint8_t { none, cancelled, failed, refused };

cpu_set_t affinity_of(pid_t process) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(process, sizeof cores, &cores);
  return cores;
}

/// All ranks call it, and free what it gives.
MPI_Comm ranks_of_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  return node;
}

}  // namespace

Ranks::Ranks(int& count, char**& arguments) {
  int provided = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm node = ranks_of_node();
  MPI_Comm_rank(node, &place_on_node_);
  MPI_Comm_free(&node);
  allows_threads_ = provided >= MPI_THREAD_SERIALIZED;
}

Ranks::~Ranks() {
  // MPI_Finalize may spin while the leader draws its figure.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  wait(request);
  MPI_Finalize();
}

bool Ranks::leads() const {
  return own_rank() == leader;
}

void Ranks::together(const std::function<void()>& step) {
  struct {
    int trouble;
    int rank;
  } worst{none, own_rank()};
  std::string cause;
  try {
    step();
  } catch (const Cancelled&) {
    worst.trouble = cancelled;
  } catch (const InputError& error) {
    worst.trouble = refused;
    cause = error.what();
  } catch (const std::exception& error) {
    worst.trouble = failed;
    cause = error.what();
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &worst, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD, &request);
  wait(request);
  if (worst.trouble == none) {
    return;
  }
  if (worst.trouble == cancelled) {
    throw Cancelled();
  }
  Bytes text = to_bytes(cause);
  broadcast(text, worst.rank);
  cause = (worst.rank == leader ? "" : fmt::format("rank {}: ", worst.rank));
  cause += as_text(text);
  if (worst.trouble == refused) {
    throw InputError(cause);
  }
  throw RunError(cause);
}

Bytes Ranks::lead(const std::function<Bytes()>& step) {
  Bytes result;
  together([&] { result = leads() ? step() : Bytes(); });
  broadcast(result, leader);
  return result;
}

void Ranks::deal(const Deal& deal, const std::function<void(const Tasks&)>& work) {
  if (!allows_threads_) {
    throw RunError("this MPI library lacks MPI_THREAD_SERIALIZED; use `chaosweep run --shard`");
  }
  together([&] {
    leads() ? deal_tasks(deal, size_, work) : take_tasks(deal, work);
    // A stopped rank gets no more tasks, which must not be mistaken for a finished run.
    if (deal.monitor.stop) {
      throw Cancelled();
    }
  });
}

CoreShare share_cores() {
  MPI_Comm node = ranks_of_node();
  int neighbours = 1;
  MPI_Comm_size(node, &neighbours);
  cpu_set_t own = affinity_of(0);
  std::vector<cpu_set_t> all(neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);
  cpu_set_t in_use = own;
  int sharers = 0;
  for (cpu_set_t& other : all) {
    CPU_OR(&in_use, &in_use, &other);
    CPU_AND(&other, &other, &own);
    sharers += CPU_COUNT(&other) > 0 ? 1 : 0;
  }
  const cpu_set_t offered = affinity_of(getppid());
  // No mask can be read on a machine with more cores than a cpu_set_t holds.
  const int share = sharers > 0 ? CPU_COUNT(&own) / sharers : available_threads() / neighbours;
  return {share, std::clamp(share, 1, available_threads()), CPU_COUNT(&in_use),
          CPU_COUNT(&offered)};
}

}  // namespace chaosweep::mpi
