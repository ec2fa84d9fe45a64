// Runs an analysis on points of its grid.
#pragma once

#include "analysis/checkpoints.hpp"

namespace chaosweep {

/// `points` must be whole lines if the analysis follows them. With `checkpoints`, it goes on from
/// those that are saved, and saves more as it goes.
Tile compute_tile(const Analysis& analysis, const Integrator& integrator,
                  std::vector<std::int64_t> points, const Checkpoints* checkpoints = nullptr);

/// The initial conditions of some points of the sweep. Under `follow` this reruns their lines.
Batch initial_conditions_of(const Analysis& analysis, const Integrator& integrator,
                            std::span<const std::int64_t> points);

}  // namespace chaosweep
