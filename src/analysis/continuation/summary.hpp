// What `run` and `info` print of a skeleton.
#pragma once

#include "analysis/continuation/plane.hpp"

namespace chaosweep {

std::vector<std::string> skeleton_summary(const Plane& plane, const StoredTables& tables);

}  // namespace chaosweep
