// The model's state space, in which some directions are circles and others do not count.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "model/problem.hpp"

namespace chaosweep {

/// For each state, the size that distances along it are relative to (dynamics/scales.hpp). A
/// clock's is its period over 2 pi.
using Scales = std::vector<double>;

class StateSpace {
 public:
  /// With no neutral directions.
  StateSpace(int states, std::vector<int> angles);
  explicit StateSpace(const Problem& problem);

  int states() const { return static_cast<int>(kinds_.size()); }
  const std::vector<int>& angles() const { return angles_; }
  bool is_angle(int state) const { return kinds_[state] == Kind::angle; }
  bool is_circular(int state) const { return kinds_[state] != Kind::line; }
  /// As `Neutral::reference`.
  int reference(int state) const { return references_[state]; }
  bool drifts(int state) const { return reference(state) >= 0 || kinds_[state] == Kind::clock; }

  /// a - b along one state, the short way round and without the neutral directions, over its scale.
  double difference(int state, const double* a, const double* b, const double* scales) const {
    const int from = reference(state);
    const double gap = from < 0 ? a[state] - b[state] : (a[state] - a[from]) - (b[state] - b[from]);
    if (kinds_[state] == Kind::line) {
      return gap / scales[state];
    }
    return is_angle(state) ? shortest_turn(gap) / scales[state]
                           : shortest_turn(gap / scales[state]);
  }

  /// The largest difference along any state.
  double distance(const double* a, const double* b, const double* scales) const {
    double largest = 0;
    for (int i = 0; i < states(); ++i) {
      largest = std::max(largest, std::abs(difference(i, a, b, scales)));
    }
    return largest;
  }

  /// Brings the angles into [-pi, pi), and adds what it takes from them to `turns`, if given.
  void wrap(double* point, double* turns = nullptr) const;

  static double shortest_turn(double angle) {
    constexpr double turn = 2 * std::numbers::pi;
    return std::abs(angle) > turn / 2 ? angle - turn * std::floor(angle / turn + 0.5) : angle;
  }

 private:
  enum class Kind : char { line, angle, clock };

  std::vector<int> angles_;
  std::vector<Kind> kinds_;
  std::vector<int> references_;
};

}  // namespace chaosweep
