// The mean of independent values, with its standard error.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

namespace chaosweep {

struct Estimate {
  double mean;
  double error;
};

inline Estimate estimate_mean(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  return {mean, std::isinf(mean) ? 0 : std::sqrt(squares / (count * (count - 1)))};
}

}  // namespace chaosweep
