// The tangent and the inverse trigonometric functions, on packs. Errors and special values are
// stated as in exponential.hpp.
#pragma once

#include "kernels/math/functions.hpp"

namespace chaosweep::kernel {

// Interpolation at Chebyshev nodes, of
//   sin r = r + r^3 S(r^2) and cos r = 1 - r^2 / 2 + r^4 C(r^2) on |r| <= 0.92, and
//   atan t = t + t^3 A(t^2) on |t| <= 0.5.
inline constexpr double quarter_sine_double[] = {
    -0.16666666666666666,    0.008333333333333321,  -0.00019841269841246664, 2.75573192075513e-06,
    -2.5052102835192457e-08, 1.605808128214726e-10, -7.564313655548158e-13};
inline constexpr double quarter_sine_single[] = {-0.16666666656730364, 0.00833332957605829,
                                                 -0.00019839048241162486, 2.713638587561901e-06};
inline constexpr double quarter_cosine_double[] = {0.04166666666666666,    -0.001388888888888165,
                                                   2.480158729160727e-05,  -2.755731419102345e-07,
                                                   2.0875609295318654e-09, -1.1350012404823557e-11};
inline constexpr double quarter_cosine_single[] = {0.04166666149490386, -0.0013887788641013302,
                                                   2.4454231481761947e-05};
inline constexpr double atan_double[] = {
    -0.3333333333333333,  0.19999999999999488, -0.14285714285599188, 0.11111111100917376,
    -0.09090908620322523, 0.07692294712540285, -0.06666435677235948, 0.05879578429582425,
    -0.05240099507994713, 0.04628024868570153, -0.03806653672057366, 0.025006503566489507,
    -0.009215792047089858};
inline constexpr double atan_single[] = {-0.33333332901484686, 0.1999987524978264,
                                         -0.14279801095810957, 0.11006880681346318,
                                         -0.08235505763636282, 0.04225685963021552};

/// Each to 1 ulp, also near its zeros, at twice the cost of `sine_cosine`. Like that, it is NaN
/// from 2^50, or 2^21 in single precision.
template <class P>
CHAOSWEEP_INLINE SineCosine<P> precise_sine_cosine(const P& x) {
  using Real = typename P::Real;
  constexpr Real pi_rest = native::is_double<Real> ? -0x1.f1976b7ed8fbcp-109 : -0x1.ee59dap-49;
  const P shifted = fma(x, P::of(2 / pi_high<Real>), P::of(rounder<Real>));
  const P k = shifted - rounder<Real>;
  // x = r + low + k pi / 2. The first difference is exact.
  const DoubleWord<P> second = two_product(k, P::of(-pi_low<Real> / 2));
  const DoubleWord<P> sum = two_sum(fma(k, P::of(-pi_high<Real> / 2), x), second.high);
  const DoubleWord<P> reduced =
      fast_two_sum(sum.high, fma(k, P::of(-pi_rest / 2), second.low) + sum.low);
  const P r = select(abs(x) < P::of(Format<Real>::largest_angle), reduced.high,
                     P::of(Format<Real>::not_a_number));
  const DoubleWord<P> square = two_product(r, r);
  const P z = square.high;
  const DoubleWord<P> parabola = fast_two_sum(P::of(1), z * Real(-0.5));
  const P sine = r + fma(r * z, polynomial(z, quarter_sine_double, quarter_sine_single),
                         reduced.low * parabola.high);
  const P cosine =
      parabola.high + fma(z * z, polynomial(z, quarter_cosine_double, quarter_cosine_single),
                          fma(-r, reduced.low, fma(square.low, P::of(-0.5), parabola.low)));
  // The last two bits of k give the quadrant.
  constexpr int top = 8 * sizeof(Real) - 1;
  const auto odd = exclusive_or(shifted.template rearranged<0, top>(~typename P::Word{0}, 0),
                                P::of(1)) < P::of(0);
  const P flip = shifted.template rearranged<1, top>(~typename P::Word{0}, 0);
  return {select(abs(x) <= P::of(0), x, exclusive_or(select(odd, cosine, sine), flip)),
          exclusive_or(select(odd, -sine, cosine), flip)};
}

/// 2.5 ulp, in the range of `precise_sine_cosine`.
template <class P>
P tan(const P& x) {
  const SineCosine<P> both = precise_sine_cosine(x);
  return both.sine / both.cosine;
}

/// 2 ulp.
template <class P>
P atan2(const P& y, const P& x) {
  using Real = typename P::Real;
  using F = Format<Real>;
  const P zero = P::of(0);
  const auto steep = abs(x) < abs(y);
  P small = select(steep, abs(x), abs(y));
  P large = select(steep, abs(y), abs(x));
  // Two infinities are on the diagonal, two zeros on the axis, and the sum below must not overflow.
  const auto infinite = P::of(F::infinity) <= fma(small, P::of(0.25), large * Real(0.25));
  const P scale = select(P::of(F::huge) < large, P::of(0.25), P::of(1));
  small = select(infinite, select(small < large, zero, P::of(1)), small * scale);
  large = select(infinite, P::of(1), select(large <= zero, P::of(1), large * scale));
  // In the first octant the angle is atan t, or nearer the diagonal pi/4 + atan t.
  const auto diagonal = large < small + small;
  const P t = select(diagonal, small - large, small) / select(diagonal, small + large, large);
  const P z = t * t;
  const P rest = t * z * polynomial(z, atan_double, atan_single);
  // It is then reflected, to a number of eighths of a turn plus or minus atan t.
  const auto left = with_sign_of(x, P::of(1)) < zero;
  P eighths = select(diagonal, P::of(1), zero);
  eighths = select(steep, P::of(2) - eighths, eighths);
  eighths = select(left, P::of(4) - eighths, eighths);
  const P direction = with_sign_of(x, select(steep, P::of(-1), P::of(1)));
  const P low = fma(direction, rest, eighths * (pi_low<Real> / 4));
  const DoubleWord<P> whole = two_product(eighths, P::of(pi_high<Real> / 4));
  const DoubleWord<P> sum = fast_two_sum(whole.high, direction * t);
  return with_sign_of(y, sum.high + (sum.low + whole.low + low));
}

/// 1.5 ulp.
template <class P>
P atan(const P& x) {
  return atan2(x, P::of(1));
}

/// 2.5 ulp.
template <class P>
P asin(const P& x) {
  return atan2(x, sqrt(fma(-x, x, P::of(1))));
}

/// 2.5 ulp.
template <class P>
P acos(const P& x) {
  return atan2(sqrt(fma(-x, x, P::of(1))), x);
}

}  // namespace chaosweep::kernel
