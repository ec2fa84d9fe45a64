// Embedded Runge-Kutta pairs with dense output (Hairer, Norsett and Wanner, Solving Ordinary
// Differential Equations I, sections II.4 to II.6).
#pragma once

#include "kernels/steppers/dense.hpp"

namespace chaosweep::kernel {

/// Row `stages` of the tableau's `a` holds the weights of the solution. Any later rows are stages
/// that only the dense output, with the weights `d`, needs.
template <class Model, class Tableau>
class RungeKutta : public DenseOutput<Model, Tableau::degree> {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;
  static constexpr bool adaptive = true;

  RungeKutta(Lanes<Model>& lanes, const Call& call)
      : DenseOutput<Model, Tableau::degree>(lanes.model),
        slopes_(lanes.model.states * Fixed<Tableau::rows>{}),
        point_(lanes.model.variables),
        weights_(lanes.model.states),
        lanes_(lanes),
        model_(lanes.model),
        tolerance_(static_cast<Real>(call.tolerance)),
        event_tolerance_(attainable<Real>(call.tolerance)),
        noise_share_(attainable<Real>(0) / tolerance_) {}

  void restart() { evaluate(lanes_.now.variables.data(), lanes_.time(lanes_.now), 0); }

  CHAOSWEEP_APART void try_step(LaneSet /*live*/) {
    P wanted;
    model_.longest_step(lanes_.now.variables.data(), lanes_.time(lanes_.now),
                        lanes_.constants.data(), &lanes_.next_step, &wanted);
    lanes_.set_step(wanted);
    CHAOSWEEP_UNROLL_ON_GPU
    for (int i = model_.states; i < model_.variables; ++i) {
      point_[i] = lanes_.now.variables[i];
    }
    run_stages(1, last);
    move_along(last, lanes_.trial.variables.data());
    has_dense_ = false;
  }

  /// Returns the lanes whose step is accepted. A step that left a function's domain has a NaN
  /// error, and is retried shorter like any other.
  CHAOSWEEP_APART LaneSet test_error(LaneSet /*live*/) {
    evaluate(lanes_.trial.variables.data(), lanes_.time(lanes_.trial), last);
    lanes_.weigh_errors(
        noise_share_, [&](int i) { return slope(last)[i]; }, weights_.data());
    error_ = state_error();
    if (model_.events > 0) {
      prepare_dense_output();
      error_ = error_ + this->interpolate_events(lanes_) * (1 / event_tolerance_);
    }
    return lanes_.adapt_step(error_, Real(-1) / Tableau::error_order, greatest_factor);
  }

  Real rate(int state, int lane) const { return slopes_[state].get(lane); }

  bool fsal(LaneSet /*rejected*/) {
    const auto accepted = error_ <= P::of(1);
    CHAOSWEEP_UNROLL_ON_GPU
    for (int i = 0; i < model_.states; ++i) {
      slope(0)[i] = select(accepted, slope(last)[i], slope(0)[i]);
    }
    return true;
  }

  /// x(u) = x + u (f0 + (1 - u) (f1 + u (f2 + (1 - u) (f3 + ...)))), multiplied out.
  CHAOSWEEP_APART void prepare_dense_output() {
    if (has_dense_) {
      return;
    }
    has_dense_ = true;
    run_stages(last + 1, Tableau::rows);
    constexpr int degree = Tableau::degree;
    CHAOSWEEP_UNROLL_ON_GPU
    for (int i = 0; i < model_.states; ++i) {
      P f[degree];
      f[0] = weighted(Tableau::a[last], last, i) * lanes_.step;
      f[1] = slope(0)[i] * lanes_.step - f[0];
      f[2] = (f[0] - slope(last)[i] * lanes_.step) - f[1];
      CHAOSWEEP_UNROLL_ON_GPU
      for (int m = 3; m < degree; ++m) {
        f[m] = weighted(Tableau::d[m - 3], Tableau::rows, i) * lanes_.step;
      }
      P* a = this->polynomial_of(i);
      a[0] = f[degree - 1];
      CHAOSWEEP_UNROLL_ON_GPU
      for (int m = degree - 2, top = 1; m >= -1; --m, ++top) {
        const bool times_u = m % 2 != 0;
        a[top] = P::of(0);
        CHAOSWEEP_UNROLL_ON_GPU
        for (int k = top; k > 0; --k) {
          a[k] = times_u ? a[k - 1] : a[k] - a[k - 1];
        }
        const P& term = m < 0 ? lanes_.now.variables[i] : f[m];
        a[0] = times_u ? term : a[0] + term;
      }
    }
  }

 private:
  static constexpr int last = Tableau::stages;  ///< The row of the slope at the step's end.
  /// DOP853's error estimate can vanish by chance, so its steps are allowed to grow less.
  static constexpr Real greatest_factor = Tableau::has_coarse_error ? Real(1.6) : 5;

  P* slope(int row) { return &slopes_[row * model_.states]; }

  CHAOSWEEP_APART void evaluate(const P* variables, const P& time, int row) {
    model_.rates(variables, time, lanes_.constants.data(), slope(row));
  }

  CHAOSWEEP_INLINE P weighted(const double* weights, int rows, int state) {
    P sum = slope(0)[state] * static_cast<Real>(weights[0]);
    CHAOSWEEP_UNROLL_ON_GPU
    for (int row = 1; row < rows; ++row) {
      if (weights[row] != 0) {
        sum = fma(slope(row)[state], P::of(static_cast<Real>(weights[row])), sum);
      }
    }
    return sum;
  }

  void move_along(int row, P* out) {
    CHAOSWEEP_UNROLL_ON_GPU
    for (int i = 0; i < model_.states; ++i) {
      out[i] = fma(weighted(Tableau::a[row], row, i), lanes_.step, lanes_.now.variables[i]);
    }
  }

  void run_stages(int first, int end) {
    const P time = lanes_.time(lanes_.now);
    CHAOSWEEP_UNROLL_ON_GPU
    for (int row = first; row < end; ++row) {
      move_along(row, point_.data());
      evaluate(point_.data(), fma(lanes_.step, P::of(static_cast<Real>(Tableau::c[row])), time),
               row);
    }
  }

  P squared_error(const double* weights) {
    P sum = P::of(0);
    CHAOSWEEP_UNROLL_ON_GPU
    for (int i = 0; i < model_.states; ++i) {
      // The last slope's weight may be 0, but a NaN in it must still show.
      const P error =
          fma(slope(last)[i], P::of(static_cast<Real>(weights[last])), weighted(weights, last, i)) *
          lanes_.step * weights_[i] * (1 / tolerance_);
      sum = fma(error, error, sum);
    }
    return sum;
  }

  P state_error() {
    const P fine = squared_error(Tableau::error);
    if constexpr (Tableau::has_coarse_error) {
      const P blend = fma(squared_error(Tableau::coarse_error), P::of(Real(0.01)), fine);
      return fine / sqrt(blend + 1 / Format<Real>::huge);
    } else {
      return sqrt(fine);
    }
  }

  Packs<Model, decltype(Model::states * Fixed<Tableau::rows>{})> slopes_;
  Packs<Model, decltype(Model::variables)> point_;
  Packs<Model, decltype(Model::states)> weights_;
  P error_ = {};
  Lanes<Model>& lanes_;
  const Model& model_;
  Real tolerance_;
  Real event_tolerance_;
  Real noise_share_;
  bool has_dense_ = false;
};

}  // namespace chaosweep::kernel
