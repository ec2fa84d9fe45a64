// Tasks on demand. Beside the threads that compute, each rank has one that talks: the leader's
// answers, and every other's asks for tasks when it has none, and reports a few times a second.
#pragma once

#include "sweep/process_group.hpp"

namespace chaosweep::mpi {

using Work = std::function<void(const ProcessGroup::Tasks&)>;

/// The leader's side. It works too, and returns once every rank has finished.
void deal_tasks(const ProcessGroup::Deal& deal, int ranks, const Work& work);

/// Every other rank's side.
void take_tasks(const ProcessGroup::Deal& deal, const Work& work);

}  // namespace chaosweep::mpi
