// How an orbit's time is counted, and lengths of time with their unit.
#pragma once

#include <cassert>
#include <cmath>

#include "kernels/call.hpp"

namespace chaosweep {

using kernel::TimeUnit;

struct Duration {
  double amount = 0;
  TimeUnit unit = TimeUnit::time;

  bool in_periods() const { return unit == TimeUnit::periods; }
};

/// Durations in different units must first go through a `Clock`.
inline Duration operator+(Duration a, Duration b) {
  assert(a.unit == b.unit);
  return {a.amount + b.amount, a.unit};
}

inline Duration operator/(Duration whole, double parts) {
  return {whole.amount / parts, whole.unit};
}

/// A driven clock ticks once in each period of the drive. A continuous one ticks once in each unit
/// of time. Counting in periods keeps a long run exactly in step with its drive.
class Clock {
 public:
  Clock() = default;
  /// A period of 0 makes a continuous clock.
  explicit Clock(double period) : period_(period) {}

  bool driven() const { return period_ > 0; }
  double period() const { return period_; }
  /// The time of one tick.
  double tick() const { return driven() ? period_ : 1; }

  Duration ticks(double count) const {
    return {count, driven() ? TimeUnit::periods : TimeUnit::time};
  }
  /// The number of ticks, fractions included.
  double count(Duration length) const {
    return length.in_periods() ? length.amount : length.amount / tick();
  }
  Duration in_ticks(Duration length) const { return ticks(count(length)); }
  double time(Duration length) const { return length.amount * (length.in_periods() ? period_ : 1); }

  // Users type durations such as 20*pi, which are whole numbers of periods except for rounding.
  // These take them as whole. The allowances are part of `numerics_version`.

  /// The fewest whole ticks that cover a duration.
  double ticks_covering(Duration length) const { return std::ceil(count(length) * (1 - 1e-14)); }
  /// The most whole ticks that fit into a duration.
  double ticks_within(Duration length) const { return std::floor(count(length) * (1 + 1e-12)); }
  /// The fewest steps of at most this length that fill one period.
  double steps_per_period(Duration step) const {
    return std::ceil(period_ / time(step) * (1 - 1e-12));
  }
  /// Whether `wanted` has passed between two times since an orbit's start, which are large and so
  /// coarsely rounded.
  bool has_passed(Duration wanted, Duration from, Duration to) const {
    return count(to) - count(from) >= count(wanted) * (1 - 1e-9);
  }

 private:
  double period_ = 0;
};

}  // namespace chaosweep
