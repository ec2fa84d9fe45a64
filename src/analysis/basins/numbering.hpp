// Numbers attractors by their properties, so that the order of discovery does not matter.
#pragma once

#include "analysis/basins/attractor.hpp"
#include "analysis/slices.hpp"

namespace chaosweep {

/// An attractor of a slice, with its basin.
struct Basin {
  Attractor attractor;
  std::int64_t points = 0;
  int number = -1;
};

/// Numbers every basin that has points. One that continues an attractor of the slice before keeps
/// that number; new ones are numbered by period, winding and least point. Returns how many there
/// are.
int number_attractors(const StateSpace& space, const Slices& slices,
                      std::vector<std::vector<Basin>>& basins, bool driven);

}  // namespace chaosweep
