// Interval arithmetic, to tell whether a function's argument can reach a branch point.
#pragma once

#include <limits>

#include "expression/op.hpp"

namespace chaosweep {

/// Encloses every value that an expression can take, up to rounding. By default, all reals.
struct Interval {
  Interval() = default;
  explicit Interval(double value) : low(value), high(value) {}
  Interval(double from, double to) : low(from), high(to) {}

  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

Interval operator+(Interval a, Interval b);
Interval operator-(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval compute(Op op, Interval a, Interval b, Interval c);

}  // namespace chaosweep
