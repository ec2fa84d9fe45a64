// When an orbit moves between an explicit and an implicit method. It is asked at each review.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/limits.hpp"
#include "kernels/troughs.hpp"

namespace chaosweep::kernel {

inline bool may_turn_implicit(const Orbit& orbit) {
  return orbit.stiffness.explicit_step == 0 && orbit.steps >= orbit.stiffness.steps;
}

/// Stability, and not accuracy, limits an explicit step if no state moves in it by more than the
/// part `motion` of its size, while the terms of some rate would move their state by half of it.
/// `motion` is about what a step of the implicit method achieves.
class StiffnessTest {
 public:
  StiffnessTest(double step, double tolerance, double motion)
      : step_(step), jitter_(tolerance < 1e-5 ? 1e4 * tolerance : 0.1), motion_(motion) {}

  /// `terms` is the magnitude of the rate. A state that stays near 0 because they cancel jitters
  /// with the errors of the others.
  void add(double size, double rate, double terms) {
    slow_ = slow_ && abs(rate) * step_ <= motion_ * (size + jitter_ * terms * step_);
    pushed_ = pushed_ || 2 * terms * step_ > size;
  }

  bool looks_stiff() const { return slow_ && pushed_; }

 private:
  double step_;
  double jitter_;
  double motion_;
  bool slow_ = true;
  bool pushed_ = false;
};

/// The test for one lane, after a step.
template <class Model, class Method>
CHAOSWEEP_APART bool looks_stiff(Lanes<Model>& lanes, const Method& stepper, const Call& call,
                                 int lane) {
  using Real = typename Model::P::Real;
  const Model& model = lanes.model;
  const double step = lanes.last_step.get(lane);
  const auto size = [&](int i) -> double {
    const int given = model.scale_constant(i);
    const Real own = abs(lanes.now.variables[i].get(lane));
    return given >= 0 ? own + lanes.constants[given].get(lane) : (model.is_angle(i) ? 1 : own);
  };
  // Most orbits have no slow state at all, and need no magnitudes.
  bool any_slow = false;
  CHAOSWEEP_UNROLL_ON_GPU
  for (int i = 0; i < model.states; ++i) {
    any_slow = any_slow || abs(stepper.rate(i, lane)) * step <= call.stiff_motion * size(i);
  }
  if (!any_slow) {
    return false;
  }
  // A long array would not fit on the stack, so the terms go where the next step will be tried.
  auto* const terms = lanes.trial.variables.data();
  model.term_sizes(lanes.now.variables.data(), lanes.time(lanes.now), lanes.constants.data(),
                   terms);
  StiffnessTest test(step, call.tolerance, call.stiff_motion);
  CHAOSWEEP_UNROLL_ON_GPU
  for (int i = 0; i < model.states; ++i) {
    const int depth = model.own_depth(i);
    const bool vanished =
        depth >= 0 && lanes.now.variables[depth].get(lane) >= vanished_depth<Real>;
    test.add(size(i), vanished ? 0 : stepper.rate(i, lane), terms[i].get(lane));
  }
  return test.looks_stiff();
}

inline void turn_implicit(Orbit& orbit, double time, double step) {
  orbit.stiffness = {step, time, orbit.steps, orbit.stiffness.returns};
}

/// Sends an orbit back if its implicit steps have on average been shorter than its last explicit
/// one. It then waits twice as long as the last time before it is tried again.
inline bool turn_explicit_unless_faster(Orbit& orbit, double time) {
  Stiffness& past = orbit.stiffness;
  if (time - past.since >= past.explicit_step * static_cast<double>(orbit.steps - past.steps)) {
    return false;
  }
  past = {0, 0, orbit.steps + (review_window << (past.returns < 40 ? past.returns : 40)),
          past.returns + 1};
  return true;
}

}  // namespace chaosweep::kernel
