// The variables in which a result holds a skeleton.
#pragma once

#include "analysis/continuation/skeleton.hpp"

namespace chaosweep {

/// How many of the cycles that the sweep has found lie on no stable branch.
struct Coverage {
  std::int64_t cycles = 0;
  std::int64_t missed = 0;
};

std::vector<Table> skeleton_tables(const Plane& plane, const Skeleton& skeleton,
                                   const Coverage& coverage);

}  // namespace chaosweep
