#include "dynamics/state_space.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace chaosweep {
namespace {

constexpr double pi = std::numbers::pi;

}  // namespace

StateSpace::StateSpace(int states, std::vector<int> angles)
    : angles_(std::move(angles)), kinds_(states), references_(states, -1) {
  for (const int angle : angles_) {
    kinds_[angle] = Kind::angle;
  }
}

StateSpace::StateSpace(const Problem& problem)
    : StateSpace(static_cast<int>(problem.model.states.size()), problem.model.angles) {
  references_ = problem.neutral.reference;
  for (int i = 0; i < states(); ++i) {
    kinds_[i] = problem.neutral.is_clock(i) ? Kind::clock : kinds_[i];
  }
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
