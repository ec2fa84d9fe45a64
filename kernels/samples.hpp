// What a sample does to its segment, so that the host need not look at each one.
#pragma once

#include "kernels/call.hpp"

namespace chaosweep::kernel {

inline bool in_any_box(const Side* boxes, int count, const double* point, int states) {
  for (int box = 0; box < count; ++box, boxes += states) {
    int inside = 0;
    for (; inside < states; ++inside) {
      const Side& side = boxes[inside];
      const double gap = abs(point[inside] - side.centre);
      if (gap >= side.reach && abs(gap - side.turn) >= side.reach) {
        break;
      }
    }
    if (inside == states) {
      return true;
    }
  }
  return false;
}

/// Takes the sample that has just been written. `measure()` is the measured quantity there.
template <class Measure>
void count_sample(Orbit& orbit, const double* sample, int states, const Measure& measure) {
  const Segment& segment = orbit.segment;
  if (segment.extremes != nullptr) {
    using Kind = Extremes::Kind;
    const Kind crossing = sample[1] == mark_fall ? Kind::maximum : Kind::minimum;
    segment.extremes->add(sample[1] < mark_time ? crossing : Kind::end_point, sample[0], measure());
    if (sample[1] < mark_time) {
      return;
    }
  }
  orbit.finished = ++orbit.recorded == segment.stops || orbit.finished ||
                   in_any_box(segment.boxes, segment.box_count, sample + sample_header, states);
}

}  // namespace chaosweep::kernel
