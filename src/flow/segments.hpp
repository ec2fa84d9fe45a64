// What can be asked of an orbit in one run of a Flow. Times count from the orbit's start, and the
// durations of one segment must have one unit.
#pragma once

#include "model/clock.hpp"

namespace chaosweep {

using kernel::Segment;
using kernel::Watch;

/// `count` samples at evenly spaced times.
inline Segment even_samples(Duration first, Duration spacing, int count) {
  assert(first.unit == spacing.unit);
  return {.from = first.amount, .spacing = spacing.amount, .stops = count, .unit = first.unit};
}

inline Segment one_sample(Duration time) {
  return {.from = time.amount, .unit = time.unit};
}

/// One sample: at the first exit, or at `end` if the orbit takes none.
inline Segment until_exit(Duration end) {
  return {.from = end.amount, .watch = Watch::exits, .unit = end.unit};
}

/// Samples at the next `count` crossings of the surface after `from`. If `wait` passes without a
/// crossing, a sample at that time ends the segment.
inline Segment crossings(Duration from, Duration wait, int count) {
  Segment segment = even_samples(from, wait, count);
  segment.watch = Watch::surface;
  return segment;
}

/// Samples at the next `count` crossings. If `end` comes first, a sample there ends the segment.
inline Segment crossings_until(Duration end, int count) {
  Segment segment = crossings({0, end.unit}, {end.amount + 1, end.unit}, count);
  segment.until = end.amount;
  return segment;
}

/// One sample, at `end`. Up to there `extremes` takes the measured quantity at each crossing, and
/// must stay in its place.
inline Segment extremes_until(Duration end, kernel::Extremes& extremes) {
  Segment segment = crossings_until(end, 1);
  segment.extremes = &extremes;
  return segment;
}

/// Leaves the orbit where it is.
inline constexpr Segment no_segment{.stops = 0};

}  // namespace chaosweep
