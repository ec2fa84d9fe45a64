// What an orbit's last section points say about the period of its attractor.
#pragma once

#include "dynamics/section_points.hpp"

namespace chaosweep {

/// How section points are compared.
struct SectionMetric {
  double distance(const double* a, const double* b) const {
    const std::size_t time = space.states() + space.angles().size();
    const double phase =
        frequency > 0 ? StateSpace::shortest_turn(frequency * (a[time] - b[time])) : 0;
    return std::max(space.distance(a, b, scales.data()), std::abs(phase));
  }

  const StateSpace& space;
  const Scales& scales;
  double frequency = 0;  ///< Of a drive whose phase is part of the state.
};

struct Recurrence {
  int period = 0;         ///< It has converged to a cycle of this period. If 0, see below.
  int candidate = 0;      ///< It nearly repeats after this many returns, and ever more closely.
  bool changing = false;  ///< It is still in its transient, so more returns may decide.
};

/// The number of points that `find_recurrence` wants.
std::size_t recurrence_window(int max_period);

/// `accuracy` is the integrator's error in a step.
Recurrence find_recurrence(const SectionMetric& metric, const SectionPoints& points, int max_period,
                           double accuracy);

/// The periods worth trying for a candidate: its divisors that nearly repeat too, in rising order.
std::vector<int> likely_periods(const SectionMetric& metric, const SectionPoints& points,
                                int candidate);

/// Section points closer than this, in their scales, may differ by the integrator's error alone.
/// One return can magnify that a thousandfold, as a laser's intensity does an error in its gain.
double section_noise(double accuracy);

}  // namespace chaosweep
