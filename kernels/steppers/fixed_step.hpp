// Methods with a fixed step, which divides the period. A scheme's `step` takes the states and
// their rates at a step's start to the states at its end.
#pragma once

#include "kernels/steppers/dense.hpp"

namespace chaosweep::kernel {

template <class Model, class Scheme>
using HermiteOutput = DenseOutput<Model, Scheme::second_order_form ? 5 : 3>;

template <class Model, class Scheme>
class FixedStep : public HermiteOutput<Model, Scheme> {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;
  static constexpr bool adaptive = false;

  FixedStep(Lanes<Model>& lanes, const Call& /*call*/)
      : HermiteOutput<Model, Scheme>(lanes.model),
        rates_(lanes.model.states),
        end_rates_(lanes.model.states),
        change_(lanes.model.states),
        lanes_(lanes),
        model_(lanes.model) {}

  void restart() { evaluate(lanes_.now, rates_.data()); }

  /// The whole steps between the start of the period and `phase`.
  CHAOSWEEP_INLINE P steps_to(const P& phase) const {
    return (phase / lanes_.next_step + rounder<Real>)-rounder<Real>;
  }

  void try_step(LaneSet /*live*/) {
    const P h = lanes_.next_step;
    const P end = (steps_to(lanes_.now.phase) + Real(1)) * h;
    lanes_.end = select(lanes_.period < fma(h, P::of(Real(0.5)), end), lanes_.period, end);
    lanes_.wanted_step = lanes_.step = lanes_.following_step = h;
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

  LaneSet test_error(LaneSet /*live*/) {
    evaluate(lanes_.trial, end_rates_.data());
    if constexpr (Scheme::second_order_form) {
      Scheme::finish(model_, lanes_.trial.variables.data(), end_rates_.data(), lanes_.step);
    }
    if (model_.events > 0) {
      prepare_dense_output();
      this->interpolate_events(lanes_);
    }
    return ~LaneSet{0};
  }

  Real rate(int state, int lane) const { return rates_[state].get(lane); }

  bool fsal(LaneSet /*rejected*/) {
    for (int i = 0; i < model_.states; ++i) {
      rates_[i] = end_rates_[i];
    }
    return true;
  }

  /// Takes `count` steps that end no period and hold no stop, to the same bits as one by one.
  CHAOSWEEP_APART void take_plain_steps(long long count) {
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
  CHAOSWEEP_APART void prepare_dense_output() {
    if (has_dense_) {
      return;
    }
    has_dense_ = true;
    if (Scheme::second_order_form && model_.separable) {
      // The positions' rates were taken before the last kick. The others are the same again.
      evaluate(lanes_.now, rates_.data());
      evaluate(lanes_.trial, end_rates_.data());
    }
    for (int i = 0; i < model_.states; ++i) {
      if constexpr (!Scheme::second_order_form) {
        cubic(i);
      } else if (model_.separable) {
        if (model_.velocity_of(i) < 0) {
          change_[i] = lanes_.trial.variables[i] - lanes_.now.variables[i];
        }
        cubic(i);
      } else if (model_.velocity_of(i) >= 0) {
        quintic(i, model_.velocity_of(i));
      }
    }
  }

 private:
  CHAOSWEEP_APART void evaluate(const Position<Model>& at, P* out) {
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
      // Differentiating the quintic would magnify the positions' error, so velocity gets a cubic.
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

}  // namespace chaosweep::kernel
