// The size of a job's tiles. It depends on the job alone, never on the machine or its threads.
#pragma once

#include "analysis/analysis.hpp"

namespace chaosweep {

std::int64_t choose_tile_size(const Problem& problem, std::span<const NamedAnalysis> analyses,
                              std::int64_t point_bytes);

/// The most orbits that an analysis passes to the integrator at once, for one tile.
std::int64_t orbits_in_flight(const Analysis& analysis, std::int64_t tile_size);

}  // namespace chaosweep
