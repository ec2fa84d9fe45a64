// The model's state space, in which some directions are circles.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

namespace chaosweep {

class StateSpace {
 public:
  StateSpace(int states, std::vector<int> angles);

  int states() const { return static_cast<int>(circular_.size()); }
  const std::vector<int>& angles() const { return angles_; }
  bool is_angle(int state) const { return circular_[state] != 0; }

  /// a - b along one state, the short way round.
  double difference(int state, double a, double b) const {
    constexpr double pi = std::numbers::pi;
    const double gap = a - b;
    return is_angle(state) && std::abs(gap) > pi ? gap - std::copysign(2 * pi, gap) : gap;
  }

  /// The largest difference along any state.
  double distance(const double* a, const double* b) const {
    double largest = 0;
    for (int i = 0; i < states(); ++i) {
      largest = std::max(largest, std::abs(difference(i, a[i], b[i])));
    }
    return largest;
  }

  /// max(1, the largest state), which small distances are relative to.
  double scale(const double* point) const;

  /// Brings the angles into [-pi, pi), and adds what it takes from them to `turns`, if given.
  void wrap(double* point, double* turns = nullptr) const;

 private:
  std::vector<int> angles_;
  std::vector<char> circular_;
};

}  // namespace chaosweep
