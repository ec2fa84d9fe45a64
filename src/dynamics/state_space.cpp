#include "dynamics/state_space.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace chaosweep {
namespace {

constexpr double pi = std::numbers::pi;

}  // namespace

StateSpace::StateSpace(int states, std::vector<int> angles)
    : angles_(std::move(angles)), circular_(states) {
  for (const int angle : angles_) {
    circular_[angle] = 1;
  }
}

double StateSpace::scale(const double* point) const {
  double largest = 1;
  for (int i = 0; i < states(); ++i) {
    largest = std::max(largest, std::abs(point[i]));
  }
  return largest;
}

void StateSpace::wrap(double* point, double* turns) const {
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

}  // namespace chaosweep
