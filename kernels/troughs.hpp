// A group of states that cannot leave 0 (model/troughs.hpp) may fall below the range of floating
// point. Down there its equations are linear, and no other state feels it. So whenever its largest
// state falls below `Format::trough`, the group is multiplied by `Format::lift` and its depth is
// raised by 1. That is undone as it rises again.
#pragma once

#include "kernels/math/functions.hpp"

namespace chaosweep::kernel {

/// The factor for a group whose largest state is `size`: 1, the lift, or its inverse.
template <class P>
CHAOSWEEP_INLINE P change_depth(const P& size, P& depth) {
  using F = Format<typename P::Real>;
  const P zero = P::of(0);
  const P one = P::of(1);
  const P sinks = select(size < P::of(F::trough), sign(size), zero);
  const P rises = select(P::of(4 * F::trough * F::lift) < size, min(depth, one), zero);
  depth = depth + sinks - rises;
  return select(zero < sinks, P::of(F::lift), select(zero < rises, P::of(1 / F::lift), one));
}

/// From this depth on, a group's states are below the range of a double.
template <class Real>
inline constexpr Real vanished_depth = sizeof(Real) == sizeof(double) ? 8 : 80;

/// The true value of a state. One that a double cannot hold becomes the least that keeps its sign.
template <class Real>
double at_depth(double value, double depth) {
  constexpr double least = Format<double>::least;
  for (; depth > 0 && value != 0; --depth) {
    if (abs(value) < least * Format<Real>::lift) {
      return value > 0 ? least : -least;
    }
    value /= Format<Real>::lift;
  }
  return value;
}

}  // namespace chaosweep::kernel
