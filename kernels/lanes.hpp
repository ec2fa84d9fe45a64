// The orbits being integrated, and the step that is being tried for them.
//
// A `Model` is the generated struct, or the interpreter. It has the type `P` of its packs; the
// sizes `states`, `variables` (the states, then the turns of each angle, then the discrete state),
// `angles`, `constants` and `events`; and the functions that the steppers call.
#pragma once

#include "kernels/math/functions.hpp"

namespace chaosweep::kernel {

template <class Model, class Extent>
using Packs = Buffer<typename Model::P, Extent>;

/// The state and time of each lane.
template <class Model>
struct Position {
  using P = typename Model::P;

  explicit Position(const Model& model) : variables(model.variables) {}

  Packs<Model, decltype(Model::variables)> variables;
  P periods = {};
  P phase = {};
  P size = {};  ///< max(1, largest state that is not an angle), which errors are relative to.
};

template <class Model>
struct Lanes {
  using P = typename Model::P;
  using Real = typename P::Real;

  explicit Lanes(const Model& source)
      : model(source), constants(source.constants), now(source), trial(source) {}

  /// The equations' time at phase 0. Periodic equations leave out the whole periods.
  CHAOSWEEP_INLINE P origin(const Position<Model>& at) const {
    return model.periodic ? start_time : fma(at.periods, period, start_time);
  }

  CHAOSWEEP_INLINE P time(const Position<Model>& at) const { return origin(at) + at.phase; }

  CHAOSWEEP_INLINE void measure(Position<Model>& at) const {
    P size = P::of(1);
    CHAOSWEEP_UNROLL
    for (int i = 0, n = model.states; i < n; ++i) {
      size = model.is_angle(i) ? size : max(size, abs(at.variables[i]));
    }
    at.size = size;
  }

  /// Moves whole periods from the phase, and whole turns from the angles, into their counts.
  CHAOSWEEP_INLINE void wrap(Position<Model>& at) const {
    const auto lands = period <= at.phase;
    at.periods = select(lands, at.periods + Real(1), at.periods);
    at.phase = select(lands, P::of(0), at.phase);
    wrap_angles(at);
  }

  CHAOSWEEP_INLINE void wrap_angles(Position<Model>& at) const {
    CHAOSWEEP_UNROLL
    for (int a = 0, n = model.angles; a < n; ++a) {
      P& turns = at.variables[model.states + a];
      turns = turns + take_turns(at.variables[model.angle(a)]);
    }
  }

  /// Sets the step to `wanted`, or to what is left of the period, such that the phases at its
  /// two ends differ by exactly its length.
  CHAOSWEEP_INLINE void set_step(const P& wanted) {
    wanted_step = wanted;
    end = min(now.phase + wanted, period);
    step = end - now.phase;
  }

  const Model& model;
  Packs<Model, decltype(Model::constants)> constants;
  Position<Model> now;
  Position<Model> trial;
  P start_time = {};
  P period = {};
  P next_step = {};  ///< The step to try, or for Taylor's method the longest to allow.

  P step_reduction = {};  ///< As `Orbit::step_reduction`.
  bool refilled = true;   ///< A lane has a new orbit since the stepper's last `restart`.

  P wanted_step = {};     ///< The step that the method would like.
  P step = {};            ///< The step being tried.
  P end = {};             ///< The phase at which it ends.
  P following_step = {};  ///< What `next_step` becomes after it.
  P following_reduction = {};
};

/// The tolerance, but at least 16 epsilon: rounding keeps error estimates from falling lower.
template <class Real>
Real attainable(double tolerance) {
  constexpr Real least = 16 * Format<Real>::epsilon;
  return tolerance > least ? static_cast<Real>(tolerance) : least;
}

}  // namespace chaosweep::kernel
