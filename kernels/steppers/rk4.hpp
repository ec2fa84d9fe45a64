// The classical Runge-Kutta method.
#pragma once

#include "kernels/steppers/fixed_step.hpp"

namespace chaosweep::kernel {

struct Rk4Scheme {
  static constexpr int order = 4;
  static constexpr bool second_order_form = false;

  template <class Model, class P>
  CHAOSWEEP_INLINE static void step(const Model& model, P* x, const P* rates, const P& time,
                                    const P& h, const P* constants) {
    using Real = typename P::Real;
    Packs<Model, decltype(Model::variables)> point(model.variables);
    Packs<Model, decltype(Model::states)> slope(model.states);
    Packs<Model, decltype(Model::states)> sum(model.states);
    const P half = h * Real(0.5);
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model.variables; i < n; ++i) {
      point[i] = i < model.states ? fma(half, rates[i], x[i]) : x[i];
    }
    CHAOSWEEP_UNROLL
    for (int stage = 0; stage < 2; ++stage) {
      model.rates(point.data(), time + half, constants, slope.data());
      CHAOSWEEP_UNROLL_STATES
      for (int i = 0, n = model.states; i < n; ++i) {
        sum[i] = fma(slope[i], P::of(2), stage == 0 ? rates[i] : sum[i]);
        point[i] = fma(stage == 0 ? half : h, slope[i], x[i]);
      }
    }
    model.rates(point.data(), time + h, constants, slope.data());
    const P sixth = h * (Real(1) / 6);
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model.states; i < n; ++i) {
      x[i] = fma(sixth, sum[i] + slope[i], x[i]);
    }
  }
};

template <class Model>
using Rk4 = FixedStep<Model, Rk4Scheme>;

}  // namespace chaosweep::kernel
