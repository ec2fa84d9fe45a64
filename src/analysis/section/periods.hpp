// The period of the attractor that an orbit is heading for.
#pragma once

#include "analysis/section/returns.hpp"

namespace chaosweep {

struct Period {
  int length = 0;               ///< 0 if none was found.
  std::vector<double> winding;  ///< For each angle, if there is a period.
};

/// Looks at the track of each moving course, and runs on those that are still on their way.
/// Releases them all.
std::vector<Period> find_periods(const Section& section, const Solver& solver, Returns& returns,
                                 int max_period);

}  // namespace chaosweep
