// What the end of a track says about the period of its attractor.
#pragma once

#include "analysis/section/space.hpp"

namespace chaosweep {

struct Recurrence {
  int period = 0;         ///< It has settled on a cycle of this period. Else the rest applies.
  int candidate = 0;      ///< It nearly repeats after this many returns, and ever more closely.
  bool changing = false;  ///< It is still on its way, so that more returns may decide.
};

/// The number of points that `find_recurrence` wants.
std::size_t recurrence_window(int max_period);

/// `accuracy` is the integrator's error in a step.
Recurrence find_recurrence(const Space& space, const Track& track, int max_period, double accuracy);

/// The periods worth trying for a candidate: its divisors that nearly repeat too, in rising order.
std::vector<int> likely_periods(const Space& space, const Track& track, int candidate);

}  // namespace chaosweep
