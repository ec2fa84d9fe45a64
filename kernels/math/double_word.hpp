// Numbers of twice the precision, as unevaluated sums. The algorithms are in Muller et al.,
// Handbook of Floating-Point Arithmetic, chapter 4.
#pragma once

#include "kernels/math/pack.hpp"

namespace chaosweep::kernel {

template <class T>
struct DoubleWord {
  T high;
  T low;
};

/// A constant that is given as two doubles, in either precision.
template <class Real>
constexpr DoubleWord<Real> split_constant(double high, double low) {
  const auto rounded = static_cast<Real>(high);
  return {rounded, static_cast<Real>((high - rounded) + low)};
}

/// a + b, exactly, if a is 0 or at least as large as b.
template <class P>
CHAOSWEEP_INLINE DoubleWord<P> fast_two_sum(const P& a, const P& b) {
  const P sum = a + b;
  return {sum, (a - sum) + b};
}

/// a + b, exactly.
template <class P>
CHAOSWEEP_INLINE DoubleWord<P> two_sum(const P& a, const P& b) {
  const P sum = a + b;
  const P from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// a b, exactly.
template <class P>
CHAOSWEEP_INLINE DoubleWord<P> two_product(const P& a, const P& b) {
  const P product = a * b;
  return {product, fma(a, b, -product)};
}

template <class P>
CHAOSWEEP_INLINE DoubleWord<P> product(const DoubleWord<P>& a, const DoubleWord<P>& b) {
  const DoubleWord<P> first = two_product(a.high, b.high);
  return {first.high, fma(a.high, b.low, fma(a.low, b.high, first.low))};
}

}  // namespace chaosweep::kernel
