#include "job/tiling.hpp"

#include <algorithm>
#include <cmath>

namespace chaosweep {
namespace {

constexpr double tile_seconds = 0.1;
/// The typical cost of one step for one state variable, on a core with wide vectors.
constexpr double step_seconds = 3e-9;
/// A multiple of every usual number of lanes.
constexpr std::int64_t lanes = 96;
/// If orbits end at very different times, lanes are idle at the end of a tile. With this many
/// orbits in a tile, the idle time is a small fraction of the whole.
constexpr std::int64_t uneven_tile = 64 * lanes;
/// But such a tile should take at most this long if none of them ends early.
constexpr double uneven_seconds = 2;
constexpr std::int64_t largest_tile = 256 * lanes;
/// A tile's results and samples should stay in a core's cache.
constexpr std::int64_t usual_tile_bytes = std::int64_t{3} << 19;
constexpr std::int64_t most_tile_bytes = std::int64_t{32} << 20;
/// A limit, because the index of a run's tiles is held in memory.
constexpr std::int64_t most_tiles = std::int64_t{1} << 22;

double point_seconds(const Problem& problem, std::span<const NamedAnalysis> analyses) {
  const InitialCondition initial = problem.initial_condition(problem.grid.size() / 2);
  const double steps_per_time =
      problem.model.is_map() ? 1
                             : (initial.clock.driven() ? 20 : 25) / problem.usual_cycle(initial);
  double seconds = 0;
  for (const NamedAnalysis& analysis : analyses) {
    seconds +=
        analysis->span(initial) * steps_per_time * analysis->plan().system.states() * step_seconds;
  }
  return seconds > 0 && std::isfinite(seconds) ? seconds : tile_seconds / lanes;
}

}  // namespace

std::int64_t choose_tile_size(const Problem& problem, std::span<const NamedAnalysis> analyses,
                              std::int64_t point_bytes) {
  const std::int64_t points = problem.grid.size();
  const std::int64_t fitting = std::max<std::int64_t>(most_tile_bytes / point_bytes, 1);
  if (std::ranges::any_of(analyses, [](const NamedAnalysis& analysis) {
        return analysis->plan().follow != Follow::none;
      })) {
    const std::int64_t length = line_length(problem.grid);
    const std::int64_t lines = std::clamp<std::int64_t>(points / length / 16, 8, 32) / 8 * 8;
    return std::min(points, length * std::clamp<std::int64_t>(fitting / length, 1, lines));
  }
  const double affordable = tile_seconds / point_seconds(problem, analyses);
  // Enough tiles for many cores, if the grid allows.
  std::int64_t size =
      std::min(static_cast<std::int64_t>(std::min<double>(affordable, largest_tile)), points / 64);
  size = std::min(size, usual_tile_bytes / point_bytes);
  if (std::ranges::any_of(
          analyses, [](const NamedAnalysis& analysis) { return analysis->plan().ends_early; })) {
    size = std::max(size, std::min({uneven_tile, points / 8,
                                    static_cast<std::int64_t>(std::min(
                                        uneven_seconds / tile_seconds * affordable, 1e9))}));
  }
  size = std::max(size, points / most_tiles);
  size = size < lanes / 8 && affordable < lanes / 8.0 ? lanes / 3 : (size / lanes + 1) * lanes;
  return std::min({size, fitting, points});
}

std::int64_t orbits_in_flight(const Analysis& analysis, std::int64_t tile_size) {
  if (analysis.preparation() != nullptr || analysis.plan().tangent_system) {
    return std::max(tile_size, lanes);
  }
  return analysis.plan().follow == Follow::none ? tile_size
                                                : tile_size / line_length(analysis.problem().grid);
}

}  // namespace chaosweep
