// Recurrences for the coefficient of order k of a power series, from the lower ones (Jorba and
// Zou, Experimental Mathematics 14, 2005). The terms that are computed last are added last, so
// that most of a sum need not wait for them.
#pragma once

#include "kernels/math/pack.hpp"

namespace chaosweep::kernel {

inline constexpr int max_order = 24;

/// The correction at a step's end divides the error of the series by at least about this.
constexpr double correction_gain(int order) {
  return static_cast<double>(order) * order * order;
}

template <class Real>
struct Reciprocals {
  constexpr Reciprocals() {
    for (int k = 1; k <= max_order; ++k) {
      of[k] = Real(1) / static_cast<Real>(k);
    }
  }
  Real of[max_order + 1] = {};
};

template <class Real>
inline constexpr Reciprocals<Real> reciprocals;

/// `Unrolled` series have a k that the compiler knows.
template <bool Unrolled>
struct Series {
  /// sum + a[j] b[k - j] over first <= j <= last.
  template <class P>
  CHAOSWEEP_INLINE static P accumulate(P sum, const P* a, const P* b, int k, int first, int last) {
    if constexpr (Unrolled) {
      CHAOSWEEP_UNROLL
      for (int j = first; j <= last; ++j) {
        sum = fma(a[j], b[k - j], sum);
      }
    } else {
      CHAOSWEEP_ROLL
      for (int j = first; j <= last; ++j) {
        sum = fma(a[j], b[k - j], sum);
      }
    }
    return sum;
  }

  /// (a b)_k = sum of a_j b_(k-j), from the middle outwards.
  template <class P>
  CHAOSWEEP_INLINE static P product(const P* a, const P* b, int k) {
    const int middle = k / 2;
    P sum = a[middle] * b[k - middle];
    if (k % 2 == 1) {
      sum = fma(a[k - middle], b[middle], sum);
    }
    if constexpr (Unrolled) {
      CHAOSWEEP_UNROLL
      for (int j = middle - 1; j >= 0; --j) {
        sum = fma(a[j], b[k - j], fma(a[k - j], b[j], sum));
      }
    } else {
      CHAOSWEEP_ROLL
      for (int j = middle - 1; j >= 0; --j) {
        sum = fma(a[j], b[k - j], fma(a[k - j], b[j], sum));
      }
    }
    return sum;
  }

  /// The sum of a_j a_(k-j) over first <= j <= k - first, each pair computed once.
  template <class P>
  CHAOSWEEP_INLINE static P symmetric(const P* a, int k, int first) {
    const int last = (k - 1) / 2;
    if (last < first) {
      return k == 2 * first ? a[first] * a[first] : P::of(0);
    }
    P half = accumulate(a[last] * a[k - last], a, a, k, first + 1, last - 1);
    if (last > first) {
      half = fma(a[first], a[k - first], half);
    }
    return k % 2 == 0 ? fma(a[k / 2], a[k / 2], half + half) : half + half;
  }

  template <class P>
  CHAOSWEEP_INLINE static P square(const P* a, int k) {
    return symmetric(a, k, 0);
  }

  /// For q = a / b: q_k b_0 = a_k - this.
  template <class P>
  CHAOSWEEP_INLINE static P quotient_terms(const P* b, const P* q, int k) {
    return product(b + 1, q, k - 1);
  }

  /// For y = sqrt(u): 2 y_k y_0 = u_k - this.
  template <class P>
  CHAOSWEEP_INLINE static P root_terms(const P* y, int k) {
    return symmetric(y, k, 1);
  }

  /// For y' = a u': k y_k, from the series of u' and of a.
  template <class P>
  CHAOSWEEP_INLINE static P chain(const P* rate, const P* a, int k) {
    return product(rate, a, k - 1);
  }

  template <class P>
  CHAOSWEEP_INLINE static P over(const P& a, int k) {
    return k == 1 ? a : a * reciprocals<typename P::Real>.of[k];
  }

  template <class P>
  CHAOSWEEP_INLINE static P times(const P& a, int k) {
    return a * static_cast<typename P::Real>(k);
  }
};

/// The sum of a_k x^k below `degree`, and of `sum` x^degree.
template <class P>
CHAOSWEEP_INLINE P horner(const P* a, int degree, const P& x, P sum) {
  CHAOSWEEP_UNROLL
  for (int k = degree - 1; k >= 0; --k) {
    sum = fma(sum, x, a[k]);
  }
  return sum;
}

}  // namespace chaosweep::kernel
