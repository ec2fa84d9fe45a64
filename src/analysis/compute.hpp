// Runs an analysis on points of its grid.
#pragma once

#include "analysis/blocks.hpp"

namespace chaosweep {

/// `points` must be whole lines if the analysis follows them. With `blocks`, it goes on from those
/// that are saved, and saves more as it goes.
Tile compute_tile(const Analysis& analysis, const Solver& solver, std::vector<std::int64_t> points,
                  const Blocks* blocks = nullptr);

/// The starts that the sweep gave to some points. Under `follow` this reruns their lines.
Batch starts_of(const Analysis& analysis, const Solver& solver,
                std::span<const std::int64_t> points);

}  // namespace chaosweep
