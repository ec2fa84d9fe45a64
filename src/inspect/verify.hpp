// Checks a result against an independent integrator.
#pragma once

#include "backends/engine.hpp"
#include "storage/result_reader.hpp"

namespace chaosweep {

struct VerifyOptions {
  std::int64_t points = 32;
  std::uint64_t seed = 1;
  int threads = 1;
  Engine engine = {};
};

struct Agreement {
  std::string analysis;
  std::vector<std::string> differing = {};  ///< The places of the points that do not agree.
  std::int64_t agreeing = 0;
  std::int64_t not_comparable = 0;
  /// The job's integrator's worst error against the reference, over one period or unit of time.
  double short_error = 0;
  double short_limit = 0;
  double tolerated_share = 0;  ///< Of the comparable points, that may differ.

  bool too_coarse() const { return short_error > short_limit; }
  /// Whether nothing wrong was found.
  bool passes() const;
  /// Whether it failed, or could compare at least half of its points.
  bool conclusive() const {
    const std::int64_t compared = agreeing + std::ssize(differing);
    return !passes() || (compared > 0 && compared >= not_comparable);
  }
};

/// Recomputes a seeded sample of the result's points in long double.
std::vector<Agreement> verify_result(const ResultReader& result, const VerifyOptions& options,
                                     Monitor& monitor);

}  // namespace chaosweep
