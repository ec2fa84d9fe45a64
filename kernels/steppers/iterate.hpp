// Iterates a map. Each step is one period of length 1, and the model's "rates" are the next
// iterate.
#pragma once

#include "kernels/lanes.hpp"

namespace chaosweep::kernel {

template <class Model>
class Iterate {
 public:
  using P = typename Model::P;
  using Real = typename P::Real;
  static constexpr bool adaptive = false;
  static constexpr bool iterates = true;

  Iterate(Lanes<Model>& lanes, const Call& /*call*/)
      : events_(lanes.model.events), lanes_(lanes), model_(lanes.model) {}

  void restart() {}

  CHAOSWEEP_INLINE void try_step(LaneSet /*live*/) {
    lanes_.wanted_step = lanes_.step = lanes_.following_step = lanes_.end = P::of(1);
    const P time = lanes_.time(lanes_.now);
    model_.rates(lanes_.now.variables.data(), time, lanes_.constants.data(),
                 lanes_.trial.variables.data());
    // An exit is seen at the start of the step after the iterate that meets it.
    model_.event_values(lanes_.now.variables.data(), time, lanes_.constants.data(), events_.data());
  }

  LaneSet test_error(LaneSet /*live*/) const { return ~LaneSet{0}; }
  bool fsal(LaneSet /*rejected*/) const { return true; }
  void prepare_dense_output() {}
  Real state_at(int state, int lane, Real /*elapsed*/, Real /*fraction*/) const {
    return lanes_.now.variables[state].get(lane);
  }
  static constexpr int event_degree() { return 0; }
  const P& event(int e, int /*k*/) const { return events_[e]; }
  const P& event_size(int e) const { return events_[e]; }
  Real rate(int /*state*/, int /*lane*/) const { return 0; }

  /// The lanes whose states are all finite, and within the bound where that applies.
  CHAOSWEEP_INLINE LaneSet within_bound(const Position<Model>& at, const P& bound) const {
    P size = lanes_.size(at);
    CHAOSWEEP_UNROLL_STATES
    for (int i = 0, n = model_.states; i < n; ++i) {
      size = fma(at.variables[i], P::of(0), size);
    }
    return lanes_within(size, bound);
  }

  /// Takes up to `count` steps that hold no stop, to the same bits as one by one, and returns their
  /// number. It ends before one in which an orbit would fail.
  CHAOSWEEP_APART long long iterate(long long count, const P& bound, LaneSet live) {
#if defined(CHAOSWEEP_MANY_STATES) || defined(CHAOSWEEP_PLAIN_LOOPS)
    return iterate_on(lanes_.now, lanes_.trial, lanes_.constants.data(), count, bound, live);
#else
    // Copies can stay in registers.
    Position<Model> now = lanes_.now;
    Position<Model> next = now;
    const Packs<Model, decltype(Model::constants)> constants = lanes_.constants;
    const long long taken = iterate_on(now, next, constants.data(), count, bound, live);
    lanes_.now = now;
    return taken;
#endif
  }

 private:
  CHAOSWEEP_INLINE long long iterate_on(Position<Model>& now, Position<Model>& next,
                                        const P* constants, long long count, const P& bound,
                                        LaneSet live) const {
    copy(now.variables.data(), model_.variables, next.variables.data());
    long long taken = 0;
    for (; taken < count; ++taken) {
      model_.rates(now.variables.data(), lanes_.time(now), constants, next.variables.data());
      lanes_.wrap_angles(next);
      if ((live & ~within_bound(next, bound)) != 0) [[unlikely]] {
        break;
      }
      now.periods = now.periods + Real(1);
      if (!model_.continuous_steps) {
        model_.post_step(next.variables.data(), lanes_.time(now), constants, next.variables.data());
      }
      copy(next.variables.data(), model_.variables, now.variables.data());
    }
    return taken;
  }

  Packs<Model, decltype(Model::events)> events_;
  Lanes<Model>& lanes_;
  const Model& model_;
};

}  // namespace chaosweep::kernel
