// What follows from a spectrum of Lyapunov exponents.
#pragma once

#include <cmath>
#include <span>

#include "dynamics/mean.hpp"

namespace chaosweep {

/// The Kaplan-Yorke dimension of exponents in falling order: j + (sum of the j largest) / |the
/// next|, for the last j whose sum is not negative. An exponent within three standard errors of 0
/// counts as 0, or a cycle would have dimension 0 or 1 by chance.
inline double kaplan_yorke(std::span<const Estimate> spectrum) {
  double sum = 0;
  for (std::size_t j = 0; j < spectrum.size(); ++j) {
    const double exponent =
        std::abs(spectrum[j].mean) <= 3 * spectrum[j].error ? 0 : spectrum[j].mean;
    if (sum + exponent < 0) {
      return static_cast<double>(j) + sum / -exponent;
    }
    sum += exponent;
  }
  return static_cast<double>(spectrum.size());
}

}  // namespace chaosweep
