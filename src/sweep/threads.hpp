// How many threads this process may use, and parallel loops on them.
#pragma once

#include <memory>

#include "analysis/analysis.hpp"

namespace chaosweep {

/// The least of the affinity mask, the cgroup's quota, SLURM_CPUS_PER_TASK and OMP_NUM_THREADS.
int available_threads();

/// A warning if those are fewer than the cores that the process was given, and else "".
std::string why_cores_idle();

/// Runs `work` with this many threads for the parallel loops inside it.
void with_threads(int threads, const std::function<void()>& work);

/// Calls `body` for each number below `count`, on those threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace chaosweep
