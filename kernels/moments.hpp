// The integrals and the extremes of a quantity over a step, from its polynomial in the step's
// fraction. `T` is a pack of one vector, or of one lane.
#pragma once

#include "kernels/call.hpp"
#include "kernels/events/roots.hpp"

namespace chaosweep::kernel {

/// Lobatto's rule of 7 points on [0, 1], without its first point. It is exact up to degree 11.
struct Lobatto {
  static constexpr int count = 6;
  static constexpr double nodes[count] = {0.08488805186071653, 0.2655756032646429, 0.5,
                                          0.7344243967353571,  0.9151119481392835, 1};
  static constexpr double weights[count] = {0.13841302368078298, 0.21587269060493131, 128.0 / 525,
                                            0.21587269060493131, 0.13841302368078298, 1.0 / 42};
  /// Between two nodes, a function passes its values there by at most this times its second
  /// derivative: an eighth of the square of the widest gap.
  static constexpr double overshoot = 0.00687;
};

template <class T, class Degree>
class StepMoments {
 public:
  using Real = typename T::Real;

  /// An extreme may be missed by up to `slack`.
  CHAOSWEEP_INLINE StepMoments(Degree degree, const T& slack) : degree_(degree), slack_(slack) {}

  T coefficients[max_order + 1];
  T moments[moment_count];

  /// Adds a step of this length to the moments. Returns the lanes that need `scan`.
  CHAOSWEEP_INLINE LaneSet add(const T& length, LaneSet wanted) {
    integrate(length);
    T bend = T::of(0);
    CHAOSWEEP_UNROLL
    for (int k = 2, n = degree_; k <= n; ++k) {
      bend = fma(abs(coefficients[k]), T::of(static_cast<Real>(k * (k - 1))), bend);
    }
    const T short_of_record = min(moments[moment_high] - high_, low_ - moments[moment_low]);
    const T margin = fma(bend, T::of(Real(Lobatto::overshoot)), -slack_) - short_of_record;
    wanted &= lanes_below(T::of(0), margin);
    return wanted == 0 ? 0 : wanted & ~locate(margin, bend);
  }

  /// Takes every stationary point of a single lane into the extremes.
  CHAOSWEEP_INLINE void scan() {
    RootScanner<Real, Degree> slope;
    slope.degree = degree_;
    CHAOSWEEP_UNROLL
    for (int k = 1, n = degree_; k <= n; ++k) {
      slope.coefficients[k - 1] = coefficients[k].get(0) * static_cast<Real>(k);
    }
    slope.begin(0, 0);
    for (Real root = slope.next(); root <= 1; root = slope.next()) {
      extend(value_at(T::of(root)));
    }
  }

  /// Makes it the polynomial of the part from the fraction `from` to the fraction `to`.
  CHAOSWEEP_INLINE void restrict_to(Real from, Real to) {
    const int n = degree_;
    CHAOSWEEP_UNROLL_ON_GPU
    for (int pass = 0; pass < n; ++pass) {
      CHAOSWEEP_UNROLL_ON_GPU
      for (int k = n - 1; k >= pass; --k) {
        coefficients[k] = fma(coefficients[k + 1], T::of(from), coefficients[k]);
      }
    }
    Real power = 1;
    CHAOSWEEP_UNROLL_ON_GPU
    for (int k = 1; k <= n; ++k) {
      power *= to - from;
      coefficients[k] = coefficients[k] * power;
    }
  }

 private:
  CHAOSWEEP_INLINE T value_at(const T& fraction) const {
    return horner(coefficients, degree_, fraction, coefficients[degree_]);
  }

  CHAOSWEEP_INLINE void extend(const T& value) {
    moments[moment_low] = min(value, moments[moment_low]);
    moments[moment_high] = max(value, moments[moment_high]);
  }

  /// The rule matches the accuracy of a step of degree 16. One of a higher degree is halved.
  CHAOSWEEP_INLINE void integrate(const T& length) {
    const int n = degree_;
    const int pieces = n > 16 ? 2 : 1;
    const T first = coefficients[0] - moments[moment_origin];
    T sum = first * Real(Lobatto::weights[Lobatto::count - 1]);
    T squares = sum * first;
    low_ = high_ = coefficients[0];
    CHAOSWEEP_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      CHAOSWEEP_UNROLL
      for (int j = 0; j < Lobatto::count; ++j) {
        const T value = value_at(T::of(static_cast<Real>((piece + Lobatto::nodes[j]) / pieces)));
        low_ = min(value, low_);
        high_ = max(value, high_);
        const bool shared = j == Lobatto::count - 1 && piece + 1 < pieces;
        const T deviation = value - moments[moment_origin];
        const T term = deviation * static_cast<Real>(Lobatto::weights[j] * (shared ? 2 : 1));
        sum = sum + term;
        squares = fma(term, deviation, squares);
      }
    }
    const T each = length * (Real(1) / static_cast<Real>(pieces));
    moments[moment_sum] = fma(sum, each, moments[moment_sum]);
    moments[moment_squares] = fma(squares, each, moments[moment_squares]);
    moments[moment_low] = min(low_, moments[moment_low]);
    moments[moment_high] = max(high_, moments[moment_high]);
  }

  /// Divides the slope p' by (u - `at`). Returns the step of Newton's method towards its root, and
  /// sets `variation` to a bound on how far the quotient strays from its first coefficient.
  CHAOSWEEP_INLINE T newton_step(const T* slope, int top, const T& at, T& variation) const {
    T value = slope[top];
    T bend = T::of(0);
    variation = T::of(0);
    CHAOSWEEP_UNROLL
    for (int k = top - 1; k >= 0; --k) {
      variation = k > 0 ? variation + abs(value) : variation - abs(value);
      bend = fma(bend, at, value);
      value = fma(value, at, slope[k]);
    }
    return value / bend;
  }

  /// Locates the stationary point, in the lanes whose `margin` is above 0. Returns those in which
  /// that has converged and there is no other such point.
  CHAOSWEEP_INLINE LaneSet locate(const T& margin, const T& bend) {
    const int top = degree_ - 1;
    const T zero = T::of(0);
    T slope[max_order] = {};
    T end_slope = zero;
    T rest = zero;
    CHAOSWEEP_UNROLL
    for (int k = top; k >= 0; --k) {
      slope[k] = coefficients[k + 1] * static_cast<Real>(k + 1);
      end_slope = end_slope + slope[k];
      rest = k > 0 ? rest + abs(slope[k]) : rest;
    }
    const LaneSet monotonic = lanes_below(rest, abs(slope[0]));
    const T secant = slope[0] / (slope[0] - end_slope);
    const auto turns = slope[0] * sign(end_slope) < zero;
    const auto within = [&](const T& fraction) { return min(max(fraction, zero), T::of(1)); };
    T at = within(secant);
    T variation;
    // The first step need only come near, so it leaves out the high terms.
    at = within(at - select(turns, newton_step(slope, top < 8 ? top : 8, at, variation), zero));
    const T change = select(turns, newton_step(slope, top, at, variation), zero);
    extend(select(zero < margin, value_at(within(at - change)), coefficients[0]));
    // The place is now off by about change^2, and the value by the square of that.
    const T miss = change * change;
    return monotonic | (lanes_below(variation, zero) & lanes_within(miss * miss * bend, slack_));
  }

  Degree degree_;
  T slack_;
  T low_;  ///< These two are over the step's nodes.
  T high_;
};

}  // namespace chaosweep::kernel
