// Adds a step to the moments of each quantity that has them: in all lanes at once, and then again
// in the few that take only a part of their step.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/moments.hpp"

namespace chaosweep::kernel {

template <class Model, class Method>
class Gatherer {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;

  Gatherer(Lanes<Model>& lanes, const Method& stepper, const Call& call)
      : lanes_(lanes),
        model_(lanes.model),
        stepper_(stepper),
        slack_(4 * attainable<Real>(call.tolerance)) {}

  /// Sets the moments of `Lanes::trial`. They are right in these lanes, which take their whole
  /// step.
  CHAOSWEEP_APART void add_whole(LaneSet whole) {
    using Part = typename P::Part;
    CHAOSWEEP_UNROLL_ON_GPU
    for (int e = 0; e < model_.events; ++e) {
      const LaneSet wanted = model_.event(e).moments < 0 ? 0 : whole & lanes_.awake(e);
      LaneSet unresolved = 0;
      CHAOSWEEP_ROLL
      for (int v = 0; v < P::lanes / Part::lanes; ++v) {
        if (const LaneSet own = (wanted >> v * Part::lanes) & ((LaneSet{1} << Part::lanes) - 1);
            own != 0) {
          auto step = load<Part>(e, [&](const P& pack) { return Part::part_of(pack, v); });
          unresolved |= step.add(Part::part_of(lanes_.step, v), own) << v * Part::lanes;
          CHAOSWEEP_UNROLL
          for (int i = moment_sum; i < moment_count; ++i) {
            step.moments[i].put_into(lanes_.trial.variables[model_.event(e).moments + i], v);
          }
        }
      }
      while (unresolved != 0) {
        const int lane = take_lane(unresolved);
        add_in_lane(e, lane, 0, lanes_.step.get(lane), lanes_.trial);
      }
    }
  }

  /// Sets one lane's moments in `target` to those of `Lanes::now` with a part of the step: the time
  /// that is not yet `consumed`, up to `reached`.
  CHAOSWEEP_APART void add_part(int lane, double consumed, Real reached, Position<Model>& target) {
    CHAOSWEEP_UNROLL_ON_GPU
    for (int e = 0; e < model_.events; ++e) {
      if (model_.event(e).moments >= 0 && (lanes_.awake(e) & lane_bit(lane)) != 0) {
        add_in_lane(e, lane, consumed > 0 ? static_cast<Real>(consumed) : 0, reached, target);
      }
    }
  }

 private:
  template <class T, class Take>
  CHAOSWEEP_INLINE auto load(int e, const Take& take) const {
    const auto degree = stepper_.event_degree();
    StepMoments<T, decltype(stepper_.event_degree())> step(degree,
                                                           take(stepper_.event_size(e)) * slack_);
    CHAOSWEEP_UNROLL
    for (int k = 0, n = degree; k <= n; ++k) {
      step.coefficients[k] = take(stepper_.event(e, k));
    }
    CHAOSWEEP_UNROLL
    for (int i = 0; i < moment_count; ++i) {
      step.moments[i] = take(lanes_.now.variables[model_.event(e).moments + i]);
    }
    return step;
  }

  CHAOSWEEP_APART void add_in_lane(int e, int lane, Real from, Real to, Position<Model>& target) {
    using One = Pack<Real, 1, 1>;
    auto step = load<One>(e, [&](const P& pack) { return One::of(pack.get(lane)); });
    if (const Real length = lanes_.step.get(lane); to > from) {
      if (to - from < length) {
        step.restrict_to(from / length, to / length);
      }
      if (step.add(One::of(to - from), 1) != 0) {
        step.scan();
      }
    }
    CHAOSWEEP_UNROLL
    for (int i = moment_sum; i < moment_count; ++i) {
      target.variables[model_.event(e).moments + i].set(lane, step.moments[i].get(0));
    }
  }

  Lanes<Model>& lanes_;
  const Model& model_;
  const Method& stepper_;
  Real slack_;  ///< The part of a quantity's magnitude by which an extreme may be missed.
};

}  // namespace chaosweep::kernel
