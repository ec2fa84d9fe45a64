// Work-precision data: runs every applicable method on a sample of a job's points.
#pragma once

#include <filesystem>

#include "backends/engine.hpp"
#include "job/job.hpp"

namespace chaosweep {

struct Trial {
  Settings settings;
  double error;        ///< The worst, over one period or unit of time.
  double nanoseconds;  ///< CPU time for one orbit over one period or unit of time.
  /// The worst error of the energy E after 20 periods or units, over max(1, |E|); NaN without one.
  double energy_drift;
};

struct MethodComparison {
  /// The cheapest trial with at most this error, or null.
  const Trial* cheapest(double error) const;

  std::vector<std::vector<Trial>> methods;
  std::vector<std::string> left_out;  ///< The reason for each method that does not apply.
  std::string unit;                   ///< "period" or "unit of time".
  bool has_energy = false;
};

struct CompareOptions {
  std::int64_t points = 64;
  int threads = 1;
  Engine engine = {};
};

/// `report` sees each method's trials as soon as they are done.
MethodComparison compare_methods(const CheckedJob& job, const CompareOptions& options,
                                 Monitor& monitor,
                                 const std::function<void(const MethodComparison&)>& report);

void write_comparison(const CheckedJob& job, const MethodComparison& comparison,
                      const std::filesystem::path& path);

}  // namespace chaosweep
