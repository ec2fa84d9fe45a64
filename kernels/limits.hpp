// When an orbit is given up: it needs too many steps, or it grows without end.
#pragma once

#include "kernels/math/real.hpp"
#include "kernels/schedule.hpp"

namespace chaosweep::kernel {

/// An orbit is reviewed each time that it has taken this many steps.
inline constexpr long long review_window = 1024;
inline constexpr long long stall_window = 1LL << 21;

inline long long steps_to_review(const Orbit& orbit) {
  const long long left = review_window - orbit.steps % review_window;
  return left < orbit.max_steps - orbit.steps ? left : orbit.max_steps - orbit.steps;
}

inline void give_up(Orbit& orbit, Status status, Failure failure = Failure::arithmetic) {
  orbit.status = status;
  orbit.failure = failure;
  orbit.finished = true;
}

/// Counts an event that cut a step to `length`, at `time`. Returns whether too many in a row have
/// come within `instant` of each other.
inline bool chatters(Orbit& orbit, double time, double length, double instant) {
  orbit.chatter = length > instant || time - orbit.last_switch > instant ? 0 : orbit.chatter + 1;
  orbit.last_switch = time;
  return orbit.chatter > chatter_limit;
}

/// Whether an orbit runs away: over at least six spans, its steps have kept shrinking, a
/// hundredfold in all, while its states set new records. An orbit that will reach its end within a
/// few times those steps is left to do so.
inline bool runs_away(Orbit& orbit, double time, bool sets_record) {
  Slowdown& past = orbit.slowdown;
  const auto steps = static_cast<double>(past.windows * review_window);
  const double pace = (time - past.span_start) / (past.windows == 1 ? steps : steps / 2);
  // Two spans are compared, since one may cover only the fast or the slow part of a turn.
  if (pace < 0.7 * past.paces[1]) {
    past.first_pace = past.doublings++ == 0 ? past.paces[1] : past.first_pace;
    past.records += sets_record ? 1 : 0;
  } else {
    past.doublings = past.records = 0;
  }
  past.span_start = time;
  past.paces[1] = past.paces[0];
  past.paces[0] = pace;
  // The crossings that it is run for come only after its transient, and so after `horizon`.
  const bool goes_on = orbit.segment.watch == Watch::surface && in_transient(orbit);
  return past.doublings >= 6 && 2 * past.records >= past.doublings &&
         100 * pace < past.first_pace && pace < 0.9 * past.paces[1] &&
         (goes_on || horizon(orbit) - time > 4 * steps * pace);
}

/// `size(i)` is that of a state which the bound applies to, and 0 for another.
template <class Size>
void review(Orbit& orbit, double time, double* peaks, int states, const Size& size) {
  Slowdown& past = orbit.slowdown;
  const bool usual = time - past.reviewed >= 0.7 * review_window * past.usual_pace;
  past.reviewed = time;
  ++past.windows;
  if (usual) {
    const double pace = time / static_cast<double>(orbit.steps);
    past = {.reviewed = time, .usual_pace = pace, .span_start = time, .paces = {pace, pace}};
  }
  if ((past.windows & (past.windows - 1)) == 0) {
    bool sets_record = false;
    for (int i = 0; i < states; ++i) {
      const double earlier = usual ? 0 : peaks[i];
      sets_record = sets_record || size(i) > 1.05 * earlier;
      peaks[i] = size(i) > earlier ? size(i) : earlier;
    }
    if (!usual && !orbit.bound_given && runs_away(orbit, time, sets_record)) {
      return give_up(orbit, Status::not_finite, Failure::unbounded);
    }
  }
  bool hopeless = orbit.steps >= orbit.max_steps;
  if (orbit.steps % stall_window == 0) {
    // At the pace of the last window, the rest would take many times the steps allowed.
    constexpr double margin = 8;
    hopeless =
        hopeless || (horizon(orbit) - time) * static_cast<double>(stall_window) >
                        margin * static_cast<double>(orbit.max_steps) * (time - orbit.window_start);
    orbit.window_start = time;
  }
  if (hopeless) {
    give_up(orbit, Status::step_limit);
  }
}

/// For an orbit that can take no further step: whether this state is the cause, by going to
/// infinity. It is near overflow, or would double within a time that `elapsed` barely resolves.
template <class Real>
bool blows_up(Real state, Real rate, Real elapsed) {
  const Real size = abs(state);
  return size * size * size > Format<Real>::huge ||
         (state * rate > 0 && size < abs(rate) * elapsed * (Format<Real>::root_epsilon / 16));
}

}  // namespace chaosweep::kernel
