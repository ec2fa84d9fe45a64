#include "analysis/section/space.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace chaosweep {
namespace {

constexpr double pi = std::numbers::pi;

}  // namespace

Space::Space(int states, std::vector<int> angles) : angles_(std::move(angles)), circular_(states) {
  for (const int angle : angles_) {
    circular_[angle] = 1;
  }
}

double Space::scale(const double* point) const {
  double largest = 1;
  for (int i = 0; i < states(); ++i) {
    largest = std::max(largest, std::abs(point[i]));
  }
  return largest;
}

void Space::wrap(double* point, double* turns) const {
  for (std::size_t a = 0; a < angles_.size(); ++a) {
    double& angle = point[angles_[a]];
    if (angle >= -pi && angle < pi) {
      continue;
    }
    const double whole = std::floor((angle + pi) / (2 * pi));
    angle = std::clamp(angle - whole * 2 * pi, -pi, std::nextafter(pi, 0.0));
    if (turns != nullptr) {
      turns[a] += whole;
    }
  }
}

void Track::make_room(std::size_t more_points) {
  const std::size_t needed = values_.size() + more_points * stride_;
  if (needed > values_.capacity()) {
    values_.reserve(std::max(needed, 2 * values_.capacity()));
  }
}

void Track::keep_last(std::size_t count) {
  if (size() > count) {
    values_.erase(values_.begin(), values_.end() - static_cast<std::ptrdiff_t>(count * stride_));
  }
}

double turns_between(const Space& space, const double* from, const double* to, std::size_t angle) {
  const int state = space.angles()[angle];
  const std::size_t turns = space.states() + angle;
  return (to[turns] - from[turns]) + (to[state] - from[state]) / (2 * pi);
}

}  // namespace chaosweep
