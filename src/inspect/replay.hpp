// The orbit that a sweep computed for one of its points, as a trajectory.
#pragma once

#include "backends/engine.hpp"
#include "storage/result_reader.hpp"

namespace chaosweep {

struct ReplayOptions {
  std::vector<std::string> at;  ///< NAME=VALUE for each dimension of the sweep.
  std::string analysis;         ///< "" for the job's first.
  std::string duration;         ///< "" for as long as the analysis ran.
  std::int64_t samples = 0;     ///< 0 for a number that suits the duration.
  std::filesystem::path output;
  Engine engine = {};
};

/// Writes the orbit, and returns the coordinates of its point as text.
std::string replay_point(const ResultReader& result, const ReplayOptions& options,
                         Monitor& monitor);

/// "NAME = VALUE, ..." for a point.
std::string describe_point(const Grid& grid, std::int64_t point);

}  // namespace chaosweep
