// When a segment's next stop in time is due.
#pragma once

#include "kernels/call.hpp"

namespace chaosweep::kernel {

/// A time as whole periods and a phase in (0, period]. The start is the end of period -1.
struct SplitTime {
  double periods;
  double phase;
};

/// The time that one of the segment's units takes.
inline double unit_time(const Orbit& orbit) {
  return orbit.segment.unit == TimeUnit::periods ? orbit.period : 1;
}

inline SplitTime split_time(const Orbit& orbit, double when) {
  constexpr double most_periods = 0x1p52;
  const bool in_periods = orbit.segment.unit == TimeUnit::periods;
  const double count = in_periods ? when : when / orbit.period;
  if (!(count < most_periods)) {
    return {most_periods, orbit.period};
  }
  auto whole = static_cast<double>(static_cast<long long>(count));
  whole -= whole >= count ? 1 : 0;
  const double phase = in_periods ? (when - whole) * orbit.period : fma(-whole, orbit.period, when);
  return {whole, phase < orbit.period ? phase : orbit.period};
}

/// Whether a segment that watches the surface is still before its `from`.
inline bool in_transient(const Orbit& orbit) {
  return orbit.segment.watch == Watch::surface && orbit.last_stop < orbit.segment.from;
}

inline bool records_crossings(const Orbit& orbit) {
  return orbit.segment.watch == Watch::surface && !in_transient(orbit);
}

/// The next time at which the segment stops or its transient ends, in its own unit.
inline double next_deadline(const Orbit& orbit) {
  const Segment& segment = orbit.segment;
  if (segment.watch != Watch::surface) {
    return segment.from + segment.spacing * orbit.recorded;
  }
  const double wait_ends = in_transient(orbit) ? segment.from : orbit.last_stop + segment.spacing;
  return wait_ends < segment.until ? wait_ends : segment.until;
}

/// A time up to which the segment is expected to run, for `cannot_finish`.
inline double horizon(const Orbit& orbit) {
  const Segment& segment = orbit.segment;
  const double last = segment.watch == Watch::surface
                          ? next_deadline(orbit)
                          : segment.from + segment.spacing * (segment.stops - 1);
  return last * unit_time(orbit);
}

/// Notes a deadline that has come, and says whether it is a stop to record.
inline bool pass_deadline(Orbit& orbit) {
  const bool transient = in_transient(orbit);
  orbit.last_stop = next_deadline(orbit);
  if (orbit.segment.watch != Watch::surface) {
    return true;
  }
  orbit.finished =
      orbit.last_stop >= orbit.segment.until || (!transient && !orbit.segment.continues_after_wait);
  return orbit.finished || !transient;
}

}  // namespace chaosweep::kernel
