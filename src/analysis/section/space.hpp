// The model's state space, in which some directions are circles.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

namespace chaosweep {

class Space {
 public:
  Space(int states, std::vector<int> angles);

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

/// Successive points of an orbit: each is the wrapped state, the turns of each angle, and the time.
class Track {
 public:
  explicit Track(const Space& space)
      : states_(space.states()), stride_(states_ + space.angles().size() + 1) {}

  std::size_t size() const { return values_.size() / stride_; }
  std::size_t stride() const { return stride_; }
  const double* operator[](std::size_t i) const { return values_.data() + i * stride_; }
  /// `back(0)` is the last point.
  const double* back(std::size_t i = 0) const { return (*this)[size() - 1 - i]; }
  double time(std::size_t i) const { return (*this)[i][stride_ - 1]; }

  void add(const double* point) { values_.insert(values_.end(), point, point + stride_); }
  void make_room(std::size_t more_points);
  void keep_last(std::size_t count);

 private:
  std::size_t states_;
  std::size_t stride_;
  std::vector<double> values_;
};

/// The turns of an angle, fractions included, from one point of a track to another.
double turns_between(const Space& space, const double* from, const double* to, std::size_t angle);

}  // namespace chaosweep
