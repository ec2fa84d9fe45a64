// When a leg's next stop in time is due.
#pragma once

#include "kernels/call.hpp"

namespace chaosweep::kernel {

/// A time as whole periods and a phase in (0, period]. The start is the end of period -1.
struct SplitTime {
  double periods;
  double phase;
};

inline SplitTime split_time(const Orbit& orbit, double when) {
  constexpr double most_periods = 0x1p52;
  const double count = orbit.leg.in_periods ? when : when / orbit.period;
  if (!(count < most_periods)) {
    return {most_periods, orbit.period};
  }
  auto whole = static_cast<double>(static_cast<long long>(count));
  whole -= whole >= count ? 1 : 0;
  const double phase = orbit.leg.in_periods ? (when - whole) * orbit.period
                                            : __builtin_fma(-whole, orbit.period, when);
  return {whole, phase < orbit.period ? phase : orbit.period};
}

/// Whether a leg that watches the surface is still before its `from`.
inline bool in_transient(const Orbit& orbit) {
  return orbit.leg.watch == Watch::surface && orbit.last_stop < orbit.leg.from;
}

inline bool records_crossings(const Orbit& orbit) {
  return orbit.leg.watch == Watch::surface && !in_transient(orbit);
}

/// The next time at which the leg has something to do, in its own unit.
inline double next_deadline(const Orbit& orbit) {
  const Leg& leg = orbit.leg;
  if (leg.watch != Watch::surface) {
    return leg.from + leg.spacing * orbit.recorded;
  }
  const double wait_ends = in_transient(orbit) ? leg.from : orbit.last_stop + leg.spacing;
  return wait_ends < leg.until ? wait_ends : leg.until;
}

/// A time that the leg is sure to need, unless an exit ends it.
inline double horizon(const Orbit& orbit) {
  const Leg& leg = orbit.leg;
  const double last =
      leg.watch == Watch::surface ? next_deadline(orbit) : leg.from + leg.spacing * (leg.stops - 1);
  return leg.in_periods ? last * orbit.period : last;
}

/// Notes a deadline that has come, and says whether it is a stop to record.
inline bool pass_deadline(Orbit& orbit) {
  const bool transient = in_transient(orbit);
  orbit.last_stop = next_deadline(orbit);
  if (orbit.leg.watch != Watch::surface) {
    return true;
  }
  orbit.finished = orbit.last_stop >= orbit.leg.until || (!transient && !orbit.leg.patient);
  return orbit.finished || !transient;
}

/// Looks at an orbit whose count of steps has reached the limit or the end of a window.
inline void check_step_limit(Orbit& orbit, double time) {
  if (orbit.steps >= orbit.max_steps ||
      cannot_finish(time - orbit.window_start, horizon(orbit) - time, orbit.max_steps)) {
    orbit.status = Status::step_limit;
    orbit.finished = true;
  }
  orbit.window_start = time;
}

}  // namespace chaosweep::kernel
