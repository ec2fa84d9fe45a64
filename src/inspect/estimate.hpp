// What a job will cost, from a short trial.
#pragma once

#include "sweep/sweep.hpp"

namespace chaosweep {

struct Cost {
  double point_seconds;  ///< On one thread, as is the next.
  double preparation_seconds;
  double orbit_seconds;  ///< The elapsed time of one whole orbit, in a full pack of lanes.
  double memory_bytes;
  double result_bytes;
};

Cost estimate_cost(const CheckedJob& job, Sweep& sweep, int threads);

}  // namespace chaosweep
