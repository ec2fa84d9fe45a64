#include "dynamics/section_points.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace chaosweep {

void SectionPoints::reserve_more(std::size_t count) {
  const std::size_t needed = values_.size() + count * stride_;
  if (needed > values_.capacity()) {
    values_.reserve(std::max(needed, 2 * values_.capacity()));
  }
}

void SectionPoints::keep_last(std::size_t count) {
  if (size() > count) {
    values_.erase(values_.begin(), values_.end() - static_cast<std::ptrdiff_t>(count * stride_));
  }
}

double turns_between(const StateSpace& space, const double* from, const double* to,
                     std::size_t angle) {
  const int state = space.angles()[angle];
  const std::size_t turns = space.states() + angle;
  return (to[turns] - from[turns]) + (to[state] - from[state]) / (2 * std::numbers::pi);
}

std::vector<double> winding_numbers(const StateSpace& space, const SectionPoints& points,
                                    int period) {
  std::vector<double> winding(space.angles().size());
  for (std::size_t a = 0; a < winding.size(); ++a) {
    const double turns = turns_between(space, points.back(period), points.back(), a);
    // An angle that drifts need not come back. Adding 0 turns -0 into 0.
    const bool whole =
        !space.drifts(space.angles()[a]) || std::abs(turns - std::round(turns)) < 1e-6;
    winding[a] = (whole ? std::round(turns) : turns) / period + 0.0;
  }
  return winding;
}

}  // namespace chaosweep
