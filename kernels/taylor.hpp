// Taylor's method of a fixed order, with the step taken from the series' last coefficients.
//
// Those can vanish while the series goes on, so each step is checked: at its end the series of
// the rates must agree with the equations. That evaluation is order 0 of the next step.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/series.hpp"

namespace chaosweep::kernel {

template <class Model>
class Taylor {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;
  static constexpr bool adaptive = true;
  /// The dense output is a polynomial in the time since the step began, not in its fraction.
  static constexpr bool dense_in_fraction = false;

  Taylor(Lanes<Model>& lanes, const Call& call)
      : work_(lanes.model.slots),
        expected_(lanes.model.states),
        event_starts_(lanes.model.events),
        lanes_(lanes),
        model_(lanes.model),
        // A step's defect is about `order` times its error.
        defect_limit_(attainable<Real>(call.tolerance) * static_cast<Real>(model_.order)) {
    const P log_tolerance = rough_log(P::of(static_cast<Real>(call.tolerance / safety)));
    log_shrink_ = fma(log_tolerance - rough_one<Real>, P::of(reciprocals<Real>.of[model_.order]),
                      P::of(rough_one<Real>));
  }

  CHAOSWEEP_INLINE void restart() { open(lanes_.now); }

  CHAOSWEEP_INLINE void attempt(LaneSet live) {
    model_.raise_series(lanes_.constants.data(), work_.data(), live);
    lanes_.aim(choose_step());
    const P step = lanes_.step;
    CHAOSWEEP_UNROLL
    for (int i = 0, n = model_.states; i < n; ++i) {
      lanes_.trial.variables[i] = horner(&work_[model_.state_slot(i)], model_.order, step);
      if (model_.velocity_of(i) < 0) {
        expected_[i] = horner(&work_[model_.rate_slot(i)], model_.order - 1, step);
      }
    }
    for (int e = 0; e < model_.events; ++e) {
      event_starts_[e] = work_[model_.event_slot(e)];
    }
  }

  /// Returns the lanes whose step stands.
  CHAOSWEEP_INLINE LaneSet judge(LaneSet live) {
    open(lanes_.trial);
    P defect = P::of(0);
    bool first = true;
    CHAOSWEEP_UNROLL
    for (int i = 0, n = model_.states; i < n; ++i) {
      if (model_.velocity_of(i) < 0) {
        const P miss = abs(work_[model_.rate_slot(i)] - expected_[i]);
        defect = first ? miss : defect + miss;
        first = false;
      }
    }
    defect = defect * lanes_.step;
    const P limit = lanes_.now.size * defect_limit_;
    lanes_.following_step = max(lanes_.step * Real(4), lanes_.next_step);
    const LaneSet accepted = lanes_within(defect, limit);
    if ((live & ~accepted) != 0) [[unlikely]] {
      lanes_.following_step =
          select(defect <= limit, lanes_.following_step, lanes_.step * Real(0.25));
    }
    return accepted;
  }

  /// Takes the evaluation at the trial's end as the next start, and says whether that will do.
  CHAOSWEEP_INLINE bool carry_over(LaneSet rejected) const { return rejected == 0; }

  void need_dense() const {}
  int degree() const { return model_.order; }
  int event_degree() const { return model_.order; }

  CHAOSWEEP_INLINE const P& dense(int state, int k) const {
    return k == 0 ? lanes_.now.variables[state] : work_[model_.state_slot(state) + k];
  }

  CHAOSWEEP_INLINE const P& event(int e, int k) const {
    return k == 0 ? event_starts_[e] : work_[model_.event_slot(e) + k];
  }

 private:
  /// The last coefficients only hint at the next, so steps aim this far below the tolerance.
  static constexpr double safety = 16;

  CHAOSWEEP_INLINE void open(const Position<Model>& at) {
    model_.open_series(at.variables.data(), lanes_.time(at), lanes_.constants.data(), work_.data());
  }

  /// The logarithm of (size / |coefficient k|)^(1/k), an estimate of the radius of convergence,
  /// plus that of tolerance^(1/order).
  CHAOSWEEP_INLINE P log_step(int k, const P& log_size) const {
    P largest = abs(work_[model_.state_slot(0) + k]);
    CHAOSWEEP_UNROLL
    for (int i = 1, n = model_.states; i < n; ++i) {
      largest = max(largest, abs(work_[model_.state_slot(i) + k]));
    }
    CHAOSWEEP_UNROLL
    for (int e = 0, n = model_.events; e < n; ++e) {
      if (model_.event(e).controls) {
        const P* series = &work_[model_.event_slot(e)];
        const P weight = lanes_.now.size / max(abs(series[0]), P::of(1));
        largest = max(largest, abs(series[k]) * weight);
      }
    }
    return fma(log_size - rough_log(largest), P::of(reciprocals<Real>.of[k]), log_shrink_);
  }

  CHAOSWEEP_INLINE P choose_step() const {
    const P log_size = rough_log(lanes_.now.size);
    const P step =
        rough_exp(min(log_step(model_.order - 1, log_size), log_step(model_.order, log_size)));
    P limited;
    model_.limit_step(lanes_.constants.data(), work_.data(), min(step, lanes_.next_step), &limited);
    return limited;
  }

  Packs<Model, decltype(Model::slots)> work_;
  Packs<Model, decltype(Model::states)> expected_;
  Packs<Model, decltype(Model::events)> event_starts_;
  P log_shrink_;
  Lanes<Model>& lanes_;
  const Model& model_;
  Real defect_limit_;
};

}  // namespace chaosweep::kernel
