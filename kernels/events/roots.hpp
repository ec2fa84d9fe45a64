// Where a polynomial on [0, 1] changes sign. It changes sign no more often than its Bernstein
// coefficients do, so halving isolates every root, however close two of them lie.
#pragma once

#include "kernels/math/series.hpp"

namespace chaosweep::kernel {

template <class Real>
struct InverseBinomials {
  constexpr InverseBinomials() {
    for (int n = 0; n <= max_order; ++n) {
      double binomial = 1;
      for (int k = 0; k <= n; ++k) {
        of[n][k] = static_cast<Real>(1 / binomial);
        binomial = binomial * (n - k) / (k + 1);
      }
    }
  }
  Real of[max_order + 1][max_order + 1] = {};
};

template <class Real>
inline constexpr InverseBinomials<Real> inverse_binomials;

/// Turns monomial coefficients into Bernstein coefficients, for a pack or a real.
template <class Real, class T>
CHAOSWEEP_INLINE void to_bernstein(T* a, int degree) {
  CHAOSWEEP_UNROLL
  for (int k = 1; k < degree; ++k) {
    a[k] = a[k] * inverse_binomials<Real>.of[degree][k];
  }
  CHAOSWEEP_UNROLL
  for (int pass = 1; pass <= degree; ++pass) {
    CHAOSWEEP_UNROLL
    for (int k = degree; k >= pass; --k) {
      a[k] = a[k] + a[k - 1];
    }
  }
}

/// Yields the changes of sign of one lane's polynomial, in order. With a `Fixed` degree it works in
/// registers.
template <class Real, class Degree = int>
class RootScanner {
 public:
  static constexpr Real none = 2;

  Real coefficients[max_order + 1] = {};
  Degree degree = {};

  /// `side` is the sign that the function had so far; 0 if it has been zero. Just after a root the
  /// value at 0 is rounding error, so a wrong sign that the slope undoes within `slack` is ignored.
  void begin(Real side, Real slack) {
    side_ = side;
    low_ = 0;
    width_ = 1;
    const Real value = side * coefficients[0];
    if (value < 0 && -value <= slack * side * coefficients[1]) {
      coefficients[0] = 0;
    }
  }

  /// The sign after the last root found.
  Real side() const { return side_; }

  /// The next root, or `none`.
  [[gnu::noinline]] Real next() {
    while (low_ < 1) {
      const Real high = width_ < 1 - low_ ? low_ + width_ : 1;
      Real hull[max_order + 1];
      enclose(high, hull);
      const Real first = leading_sign(hull);
      if (first != 0 && first != side_) {
        side_ = first;
        return low_;
      }
      const int changes = count_changes(hull);
      if (changes > 1 && width_ > Format<Real>::root_epsilon) {
        width_ = (high - low_) / 2;
        continue;
      }
      const Real low = low_;
      low_ = high;
      width_ *= 2;
      if (changes % 2 == 1) {
        const Real root = refine(low, high, hull);
        side_ = -side_;
        return root;
      }
    }
    return none;
  }

 private:
  Real value_at(Real x, Real& slope) const {
    Real value = coefficients[degree];
    slope = 0;
    CHAOSWEEP_UNROLL
    for (int k = degree - 1; k >= 0; --k) {
      slope = fma(slope, x, value);
      value = fma(value, x, coefficients[k]);
    }
    return value;
  }

  /// The Bernstein coefficients on [low_, high].
  CHAOSWEEP_INLINE void enclose(Real high, Real* hull) const {
    CHAOSWEEP_UNROLL
    for (int k = 0, n = degree; k <= n; ++k) {
      hull[k] = coefficients[k];
    }
    for (int pass = 0; low_ > 0 && pass < degree; ++pass) {
      for (int k = degree - 1; k >= pass; --k) {
        hull[k] = fma(hull[k + 1], low_, hull[k]);
      }
    }
    Real power = 1;
    for (int k = 1; high - low_ < 1 && k <= degree; ++k) {
      power *= high - low_;
      hull[k] *= power;
    }
    to_bernstein<Real>(hull, degree);
  }

  /// The sign just after `low_`. If the value there is 0, coefficients below 1024 epsilon times the
  /// sum of all magnitudes are skipped as rounding error.
  Real leading_sign(const Real* hull) const {
    Real noise = 0;
    for (int k = 0; hull[0] == 0 && k <= degree; ++k) {
      noise += abs(hull[k]) * (1024 * Format<Real>::epsilon);
    }
    for (int k = 0; k <= degree; ++k) {
      if (abs(hull[k]) > noise) {
        return hull[k] > 0 ? 1 : -1;
      }
    }
    return 0;
  }

  int count_changes(const Real* hull) const {
    int k = 0;
    while (k < degree && !(side_ * hull[k] > 0)) {
      ++k;
    }
    int changes = 0;
    for (Real side = side_; k <= degree; ++k) {
      if (side * hull[k] < 0) {
        ++changes;
        side = -side;
      }
    }
    return changes;
  }

  /// Newton's method from the control polygon's root, with bisection whenever it leaves the
  /// bracket.
  Real refine(Real low, Real high, const Real* hull) const {
    constexpr int most_iterations = 80;
    int k = degree - 1;
    while (k > 0 && !(side_ * hull[k] > 0)) {
      --k;
    }
    const Real corner = static_cast<Real>(k) + hull[k] / (hull[k] - hull[k + 1]);
    Real x = low + (high - low) * corner / static_cast<Real>(degree);
    for (int i = 0; i < most_iterations; ++i) {
      if (!(x > low && x < high)) {
        x = (low + high) / 2;
      }
      Real slope;
      const Real value = value_at(x, slope);
      (side_ * value > 0 ? low : high) = x;
      const Real correction = value / slope;
      if (value == 0 || high - low <= Format<Real>::epsilon) {
        return x;
      }
      x -= correction;
      if (abs(correction) <= Format<Real>::root_epsilon / 16 && x >= low && x <= high) {
        return x;
      }
    }
    return high;
  }

  Real side_ = 0;
  Real low_ = 0;
  Real width_ = 1;
};

}  // namespace chaosweep::kernel
