// The survey of a slice: some of its starts run long, and yield its catalogue.
#pragma once

#include "analysis/basins/scout.hpp"

namespace chaosweep {

Catalogue survey(const Scout& scout, std::vector<Course> courses);

}  // namespace chaosweep
