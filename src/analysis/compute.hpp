// Runs analyses on points of their grid.
#pragma once

#include "analysis/checkpoints.hpp"

namespace chaosweep {

struct Stage {
  const Analysis& analysis;
  Integrator integrator;
  /// If set, it goes on from those that are saved, and saves more as it goes.
  const Checkpoints* checkpoints = nullptr;
};

/// An analysis, and then perhaps one that continues its orbits (`Plan::continues`).
using Chain = std::vector<Stage>;

/// A tile for each stage. `points` must be whole lines if the analyses follow them.
std::vector<Tile> compute_tiles(const Chain& chain, const std::vector<std::int64_t>& points);

/// The initial conditions from which the chain's stage of this analysis computed some points of the
/// sweep. Under `follow` this reruns their lines.
Batch initial_conditions_of(const Chain& chain, const Analysis& analysis,
                            std::span<const std::int64_t> points);

}  // namespace chaosweep
