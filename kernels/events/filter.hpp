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
    CHAOSWEEP_UNROLL_STATES
    for (int e = 0, n = model_.events; e < n; ++e) {
      const EventRule event = model_.event(e);
      if (event.outcome == Outcome::none) {
        continue;
      }
      LaneSet watching = live_ & lanes_.awake(e);
      if (event.outcome == Outcome::exit) {
        watching &= exits_;
      } else if (event.outcome == Outcome::record) {
        watching &= follow_surface(e) | due;
      }
      flagged |= lanes_.may_cross[e] = watching == 0 ? 0 : may_cross(e, watching);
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
    using Part = typename P::Part;
    LaneSet flagged = 0;
    CHAOSWEEP_ROLL
    for (int v = 0; v < P::lanes / Part::lanes; ++v) {
      const LaneSet own = (watching >> v * Part::lanes) & ((LaneSet{1} << Part::lanes) - 1);
      flagged |= (own == 0 ? 0 : may_cross_in<Part>(e, v, own)) << v * Part::lanes;
    }
    return flagged;
  }

  /// One vector's polynomial fits in the registers.
  template <class Part>
  CHAOSWEEP_INLINE LaneSet may_cross_in(int e, int vector, LaneSet watching) {
    const int degree = stepper_.event_degree();
    const Part side = Part::part_of(lanes_.now.variables[model_.event(e).side], vector);
    Part hull[max_order + 1];
    CHAOSWEEP_UNROLL
    for (int k = 0; k <= degree; ++k) {
      hull[k] = Part::part_of(stepper_.event(e, k), vector) * side;
    }
    // Only the negative terms can bring it down to 0.
    Part falls[2] = {Part::of(0), Part::of(0)};
    CHAOSWEEP_UNROLL
    for (int k = degree; k > 0; --k) {
      falls[k % 2] = falls[k % 2] - min(Part::of(0), hull[k]);
    }
    const LaneSet near = watching & ~lanes_below(falls[0] + falls[1], hull[0]);
    if (near == 0) {
      return 0;
    }
    to_bernstein<Real>(hull, degree);
    Part least = hull[0];
    CHAOSWEEP_UNROLL
    for (int k = 1; k <= degree; ++k) {
      least = min(least, hull[k]);
    }
    return near & ~lanes_below(Part::of(0), least);
  }

  Lanes<Model>& lanes_;
  const Model& model_;
  const Method& stepper_;
  LaneSet live_;
  LaneSet exits_;
  const P& recording_;
};

}  // namespace chaosweep::kernel
