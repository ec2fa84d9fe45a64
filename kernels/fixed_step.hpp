// Methods with a fixed step, which divides the period. A scheme's `step` takes the states and
// their rates at a step's start to the states at its end.
#pragma once

#include "kernels/dense.hpp"

namespace chaosweep::kernel {

/// The classical Runge-Kutta method.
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
    CHAOSWEEP_UNROLL
    for (int i = 0, n = model.variables; i < n; ++i) {
      point[i] = i < model.states ? fma(half, rates[i], x[i]) : x[i];
    }
    CHAOSWEEP_UNROLL
    for (int stage = 0; stage < 2; ++stage) {
      model.rates(point.data(), time + half, constants, slope.data());
      CHAOSWEEP_UNROLL
      for (int i = 0, n = model.states; i < n; ++i) {
        sum[i] = fma(slope[i], P::of(2), stage == 0 ? rates[i] : sum[i]);
        point[i] = fma(stage == 0 ? half : h, slope[i], x[i]);
      }
    }
    model.rates(point.data(), time + h, constants, slope.data());
    const P sixth = h * (Real(1) / 6);
    CHAOSWEEP_UNROLL
    for (int i = 0, n = model.states; i < n; ++i) {
      x[i] = fma(sixth, sum[i] + slope[i], x[i]);
    }
  }
};

/// Stormer-Verlet steps (kick, drift, kick) of the lengths `Weights::of`, for x'' = f(x, t).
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
      CHAOSWEEP_UNROLL
      for (int i = 0, n = model.states; i < n; ++i) {
        if (model.velocity_of(i) >= 0) {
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
    CHAOSWEEP_UNROLL
    for (int i = 0, n = model.states; i < n; ++i) {
      if (model.velocity_of(i) < 0) {
        x[i] = fma(length, rates[i], x[i]);
      }
    }
  }
};

struct VerletWeights {
  static constexpr int order = 2;
  static constexpr int count = 1;
  static constexpr double of[count] = {1};
};

/// Solution A of Yoshida, Physics Letters A 150 (1990).
struct Yoshida6Weights {
  static constexpr int order = 6;
  static constexpr int count = 7;
  static constexpr double of[count] = {0.78451361047755726382,  0.23557321335935813368,
                                       -1.17767998417887100695, 1.31518632068391121889,
                                       -1.17767998417887100695, 0.23557321335935813368,
                                       0.78451361047755726382};
};

template <class Model, class Scheme>
class FixedStep : public DenseOutput<Model, Scheme::second_order_form ? 5 : 3> {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;
  static constexpr bool adaptive = false;

  FixedStep(Lanes<Model>& lanes, const Call& /*call*/)
      : DenseOutput < Model,
  Scheme::second_order_form ? 5 : 3 > (lanes.model), rates_(lanes.model.states),
  end_rates_(lanes.model.states), change_(lanes.model.states), lanes_(lanes), model_(lanes.model) {}

  void restart() { evaluate(lanes_.now, rates_.data()); }

  /// The whole steps between the start of the period and `phase`.
  CHAOSWEEP_INLINE P steps_to(const P& phase) const {
    return (phase / lanes_.next_step + rounder<Real>)-rounder<Real>;
  }

  void attempt(LaneSet /*live*/) {
    const P h = lanes_.next_step;
    const P end = (steps_to(lanes_.now.phase) + Real(1)) * h;
    lanes_.end = select(lanes_.period < fma(h, P::of(Real(0.5)), end), lanes_.period, end);
    lanes_.natural = lanes_.step = lanes_.following_step = h;
    P* x = lanes_.trial.variables.data();
    for (int i = 0; i < model_.states; ++i) {
      x[i] = lanes_.now.variables[i];
    }
    Scheme::step(model_, x, rates_.data(), lanes_.time(lanes_.now), h, lanes_.constants.data());
    for (int i = 0; i < model_.states; ++i) {
      change_[i] = x[i] - lanes_.now.variables[i];
    }
    has_dense_ = false;
  }

  LaneSet judge(LaneSet /*live*/) {
    evaluate(lanes_.trial, end_rates_.data());
    if constexpr (Scheme::second_order_form) {
      Scheme::finish(model_, lanes_.trial.variables.data(), end_rates_.data(), lanes_.step);
    }
    if (model_.events > 0) {
      need_dense();
      this->interpolate_events(lanes_);
    }
    return ~LaneSet{0};
  }

  bool carry_over(LaneSet /*rejected*/) {
    for (int i = 0; i < model_.states; ++i) {
      rates_[i] = end_rates_[i];
    }
    return true;
  }

  /// Takes `count` steps that end no period and hold no stop, to the same bits as one by one.
  [[gnu::noinline]] void coast(long long count) {
    const int variables = model_.variables;
    Position<Model> at(model_);
    Packs<Model, decltype(Model::states)> rates(model_.states);
    Packs<Model, decltype(Model::constants)> constants(model_.constants);
    copy(lanes_.now.variables.data(), variables, at.variables.data());
    copy(rates_.data(), model_.states, rates.data());
    copy(lanes_.constants.data(), model_.constants, constants.data());
    const P h = lanes_.next_step;
    const P origin = lanes_.origin(lanes_.now);
    P index = steps_to(lanes_.now.phase);
    for (long long n = 0; n < count; ++n) {
      Scheme::step(model_, at.variables.data(), rates.data(), index * h + origin, h,
                   constants.data());
      index = index + Real(1);
      lanes_.wrap_angles(at);
      model_.rates(at.variables.data(), index * h + origin, constants.data(), rates.data());
      if constexpr (Scheme::second_order_form) {
        Scheme::finish(model_, at.variables.data(), rates.data(), h);
      }
    }
    lanes_.now.phase = index * h;
    copy(at.variables.data(), variables, lanes_.now.variables.data());
    copy(rates.data(), model_.states, rates_.data());
  }

  /// Hermite's polynomials: cubic, or quintic for a position, whose derivative is its velocity.
  [[gnu::noinline]] void need_dense() {
    if (has_dense_) {
      return;
    }
    has_dense_ = true;
    for (int i = 0; i < model_.states; ++i) {
      if constexpr (!Scheme::second_order_form) {
        cubic(i);
      } else if (model_.velocity_of(i) >= 0) {
        quintic(i, model_.velocity_of(i));
      }
    }
  }

 private:
  [[gnu::noinline]] void evaluate(const Position<Model>& at, P* out) {
    model_.rates(at.variables.data(), lanes_.time(at), lanes_.constants.data(), out);
  }

  void cubic(int i) {
    P* a = this->polynomial_of(i);
    a[0] = lanes_.now.variables[i];
    a[1] = rates_[i] * lanes_.step;
    a[3] = fma(end_rates_[i], lanes_.step, a[1]) - change_[i] * Real(2);
    a[2] = (change_[i] - a[1]) - a[3];
  }

  void quintic(int position, int velocity) {
    const P h = lanes_.step;
    P* a = this->polynomial_of(position);
    a[0] = lanes_.now.variables[position];
    a[1] = lanes_.now.variables[velocity] * h;
    a[2] = rates_[velocity] * h * h * Real(0.5);
    const P value = (change_[position] - a[1]) - a[2];
    const P slope = (lanes_.trial.variables[velocity] * h - a[1]) - a[2] * Real(2);
    const P bend = end_rates_[velocity] * h * h * Real(0.5) - a[2];
    a[3] = value * Real(10) - slope * Real(4) + bend;
    a[4] = slope * Real(7) - value * Real(15) - bend * Real(2);
    a[5] = value * Real(6) - slope * Real(3) + bend;
    if constexpr (Scheme::order < 4) {
      // Differentiating would magnify the positions' error, which a cubic of its own does not.
      change_[velocity] = lanes_.trial.variables[velocity] - lanes_.now.variables[velocity];
      cubic(velocity);
      return;
    }
    P* v = this->polynomial_of(velocity);
    v[0] = lanes_.now.variables[velocity];
    for (int k = 1; k < 5; ++k) {
      v[k] = a[k + 1] * static_cast<Real>(k + 1) / h;
    }
  }

  Packs<Model, decltype(Model::states)> rates_;
  Packs<Model, decltype(Model::states)> end_rates_;
  Packs<Model, decltype(Model::states)> change_;
  Lanes<Model>& lanes_;
  const Model& model_;
  bool has_dense_ = false;
};

template <class Model>
using Rk4 = FixedStep<Model, Rk4Scheme>;

template <class Model>
using Verlet = FixedStep<Model, Composition<VerletWeights>>;

template <class Model>
using Yoshida6 = FixedStep<Model, Composition<Yoshida6Weights>>;

}  // namespace chaosweep::kernel
