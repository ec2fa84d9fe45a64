// The period of the attractor that an orbit is heading for.
#pragma once

#include "dynamics/returns.hpp"

namespace chaosweep {

struct Period {
  int length = 0;                    ///< 0 if none was found.
  std::vector<double> winding = {};  ///< For each angle, if there is a period.
  bool at_rest = false;              ///< The attractor is a rest point.
};

/// Finds each running orbit's period from its section points, and integrates further those that are
/// still in their transient, for ever longer stretches of up to `last_extension` returns.
std::vector<Period> find_periods(const PoincareMap& map, ReturnIterator& iterator, int max_period,
                                 int last_extension = 8192);

}  // namespace chaosweep
