// Symplectic methods that are composed of Stormer-Verlet steps.
#pragma once

#include "kernels/steppers/fixed_step.hpp"

namespace chaosweep::kernel {

/// Stormer-Verlet steps (kick, drift, kick) of the lengths `Weights::of`, for x'' = f(x, t),
/// or for a separable Hamiltonian, whose positions are their own `velocity_of`.
/// The last kick needs the rates at the end, which the next step needs too: `finish` gives it.
template <class Weights>
struct Composition {
  static constexpr int order = Weights::order;
  static constexpr bool second_order_form = true;

  template <class Model, class P>
  CHAOSWEEP_INLINE static void step(const Model& model, P* x, const P* rates, const P& time,
                                    const P& h, const P* constants) {
    using Real = typename P::Real;
    Packs<Model, decltype(Model::states)> slope(model.states);
    kick(model, x, rates, h * static_cast<Real>(Weights::of[0] / 2));
    double elapsed = 0;
    for (int s = 0; s < Weights::count; ++s) {
      const P drift = h * static_cast<Real>(Weights::of[s]);
      if (model.separable) {
        model.rates(x, time, constants, slope.data());
      }
      CHAOSWEEP_UNROLL_STATES
      for (int i = 0, n = model.states; i < n; ++i) {
        if (model.separable && model.velocity_of(i) >= 0) {
          x[i] = fma(drift, slope[i], x[i]);
        } else if (model.velocity_of(i) >= 0) {
          x[i] = fma(drift, x[model.velocity_of(i)], x[i]);
        }
      }
      elapsed += Weights::of[s];
      if (s + 1 < Weights::count) {
        model.rates(x, fma(h, P::of(static_cast<Real>(elapsed)), time), constants, slope.data());
        kick(model, x, slope.data(),
             h * static_cast<Real>((Weights::of[s] + Weights::of[s + 1]) / 2));
      }
    }
  }

  template <class Model, class P>
  CHAOSWEEP_INLINE static void finish(const Model& model, P* x, const P* rates, const P& h) {
    kick(model, x, rates, h * static_cast<typename P::Real>(Weights::of[Weights::count - 1] / 2));
  }

  template <class Model, class P>
  CHAOSWEEP_INLINE static void kick(const Model& model, P* x, const P* rates, const P& length) {
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model.states; i < n; ++i) {
      if (model.velocity_of(i) < 0) {
        x[i] = fma(length, rates[i], x[i]);
      }
    }
  }
};

}  // namespace chaosweep::kernel
