// Newton's method in a state space. The caller evaluates the equations, so that many searches can
// share the lanes of one run of a Flow.
#pragma once

#include <cstdint>

#include "dynamics/linear.hpp"
#include "dynamics/state_space.hpp"

namespace chaosweep {

class Newton {
 public:
  /// Lengths are relative to the scales.
  struct Criteria {
    double tolerance;            ///< A step this short means convergence.
    int max_iterations;          ///< After these it goes on only while its steps keep shrinking.
    double max_step = HUGE_VAL;  ///< A step this long means failure.
  };
  enum class State : std::uint8_t { running, converged, failed };

  Newton(const StateSpace& space, std::vector<double> guess, Scales scales,
         const Criteria& criteria)
      : space_(&space), point_(std::move(guess)), scales_(std::move(scales)), criteria_(criteria) {}

  State state() const { return state_; }
  const Scales& scales() const { return scales_; }
  /// Whether it has converged only linearly, as it does to a degenerate root.
  bool was_slow() const { return iterations_ > 2 * criteria_.max_iterations; }
  bool running() const { return state_ == State::running; }
  /// Where to evaluate next; after convergence, the solution.
  const std::vector<double>& point() const { return point_; }

  /// Takes the step s with `matrix` s = `residual`. To solve F(x) = 0, these are -F' and F at
  /// `point`, or F' and -F. Each state counts in units of its scale.
  void step(const Matrix& matrix, const std::vector<double>& residual);
  /// For equations that cannot be evaluated at `point`.
  void give_up() { state_ = State::failed; }

 private:
  const StateSpace* space_;
  std::vector<double> point_;
  Scales scales_;
  Criteria criteria_;
  double last_length_ = HUGE_VAL;
  int iterations_ = 0;
  State state_ = State::running;
};

}  // namespace chaosweep
