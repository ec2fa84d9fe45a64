// Looks at all lanes together for the few in which an event may happen during a step.
#pragma once

#include "kernels/events/roots.hpp"
#include "kernels/lanes.hpp"

namespace chaosweep::kernel {

template <class Model, class Method>
class EventFilter {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;

  /// `exits` are the lanes that watch exits. `recording` is 1 in those that stop at the surface.
  EventFilter(Lanes<Model>& lanes, const Method& stepper, LaneSet live, LaneSet exits,
              const P& recording)
      : lanes_(lanes),
        model_(lanes.model),
        stepper_(stepper),
        live_(live),
        exits_(exits),
        recording_(recording) {}

  /// The lanes in which an event function may change its sign during the step.
  CHAOSWEEP_APART LaneSet flag(LaneSet due) {
    LaneSet flagged = 0;
    for (int e = 0; e < model_.events; ++e) {
      const EventRule event = model_.event(e);
      if (event.outcome == Outcome::none) {
        continue;
      }
      LaneSet watching = live_;
      if (event.outcome == Outcome::exit) {
        watching &= exits_;
      } else if (event.outcome == Outcome::record) {
        watching &= follow_surface(e) | due;
      }
      flagged |= watching == 0 ? 0 : may_cross(e, watching);
    }
    return flagged;
  }

 private:
  /// Lanes that record no crossings yet only keep track of their side. Returns the others.
  CHAOSWEEP_INLINE LaneSet follow_surface(int e) {
    const LaneSet recording = lanes_below(P::of(0), recording_);
    if ((live_ & ~recording) != 0) {
      P value = P::of(0);
      for (int k = stepper_.event_degree(); k >= 0; --k) {
        value = value + stepper_.event(e, k);
      }
      P& side = lanes_.trial.variables[model_.event(e).side];
      side = select(P::of(0) < recording_, side, sign(value));
    }
    return recording;
  }

  CHAOSWEEP_INLINE LaneSet may_cross(int e, LaneSet watching) {
    const int degree = stepper_.event_degree();
    const P side = lanes_.now.variables[model_.event(e).side];
    P reach = P::of(0);
    for (int k = degree; k > 0; --k) {
      reach = reach + abs(stepper_.event(e, k));
    }
    const LaneSet near = watching & ~lanes_below(reach, side * stepper_.event(e, 0));
    if (near == 0) {
      return 0;
    }
    P hull[max_order + 1];
    for (int k = 0; k <= degree; ++k) {
      hull[k] = stepper_.event(e, k) * side;
    }
    to_bernstein<Real>(hull, degree);
    P least = hull[0];
    for (int k = 1; k <= degree; ++k) {
      least = min(least, hull[k]);
    }
    return near & ~lanes_below(P::of(0), least);
  }

  Lanes<Model>& lanes_;
  const Model& model_;
  const Method& stepper_;
  LaneSet live_;
  LaneSet exits_;
  const P& recording_;
};

}  // namespace chaosweep::kernel
