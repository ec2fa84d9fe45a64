// Hands out tasks on demand. Each rank has one extra thread for messages. On the leader it answers.
// On the others it asks for tasks when there are none, and reports progress a few times a second.
#pragma once

#include "sweep/process_group.hpp"

namespace chaosweep::mpi {

using Work = std::function<void(const ProcessGroup::Tasks&)>;

/// The leader's side. It works too, and returns once every rank has finished.
void deal_tasks(const ProcessGroup::Deal& deal, int ranks, const Work& work);

/// Every other rank's side.
void take_tasks(const ProcessGroup::Deal& deal, const Work& work);

}  // namespace chaosweep::mpi
