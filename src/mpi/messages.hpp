// Sends bytes between ranks. MPI's own waits spin, which would take a core from the sweep, so
// `wait` and `receive` poll and sleep.
#pragma once

#include <mpi.h>

#include "analysis/bytes.hpp"

namespace chaosweep::mpi {

inline constexpr int leader = 0;

int own_rank();

void wait(MPI_Request& request);

void send(int rank, std::span<const std::byte> message);

struct Message {
  int rank;
  Bytes bytes;
};

/// Waits for a message from this rank, or from MPI_ANY_SOURCE.
Message receive(int rank);

/// All ranks call it, and end with the bytes that `root` had.
void broadcast(Bytes& bytes, int root);

}  // namespace chaosweep::mpi
