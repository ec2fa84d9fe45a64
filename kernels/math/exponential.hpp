// exp, log and the functions made from them, on packs. Each states its worst error, in units in the
// last place (ulp), which holds for all arguments in both precisions. Zeros, infinities and NaN
// give what they give in C.
#pragma once

#include "kernels/math/functions.hpp"

namespace chaosweep::kernel {

template <class Real>
inline constexpr DoubleWord<Real> log_of_two = split_constant<Real>(0x1.62e42fefa39efp-1,
                                                                    0x1.abc9e3b39803fp-56);

// Interpolation at Chebyshev nodes, of
//   exp r = 1 + r + r^2 E(r) on |r| <= 0.3467,
//   log((1 + s) / (1 - s)) = 2 s + 2/3 s^3 + s^5 L(s^2) on |s| <= 0.1716, and
//   sinh x = x + x^3 H(x^2) on |x| <= 1.
inline constexpr double exp_double[] = {0.5,
                                        0.1666666666666667,
                                        0.04166666666666667,
                                        0.00833333333332612,
                                        0.0013888888888883737,
                                        0.00019841269874873975,
                                        2.480158732558584e-05,
                                        2.755725533255441e-06,
                                        2.7557273594799413e-07,
                                        2.510524515390137e-08,
                                        2.0914707069612355e-09};
inline constexpr double exp_single[] = {0.5, 0.166665768946066, 0.0416665544984137,
                                        0.008363194882419041, 0.0013926203361634337};
inline constexpr double log_double[] = {
    0.40000000000000024, 0.28571428571338386, 0.2222222227115619, 0.18181808238755748,
    0.1538557543667697,  0.1328593615878165,  0.12913880605099742};
inline constexpr double log_single[] = {0.40000015065646527, 0.28562232050262837,
                                        0.2304842180869805};
inline constexpr double sinh_double[] = {
    0.16666666666666666,    0.008333333333333299,   0.00019841269841324198, 2.7557319191381816e-06,
    2.5052117695907823e-08, 1.6057679623801638e-10, 7.746178593018827e-13};
inline constexpr double sinh_single[] = {0.1666667539661167, 0.008331762733679637,
                                         0.0002025888490300197};

/// 2^k, for a whole k in the range of normal numbers.
template <class P>
CHAOSWEEP_INLINE P power_of_two(const P& k) {
  using Real = typename P::Real;
  return (k + (rounder<Real> + Format<Real>::bias))
      .template rearranged<0, Format<Real>::fraction_bits>(~typename P::Word{0}, 0);
}

/// The exponential of x + low, as 2^k (1 + r + rest).
template <class P>
struct Exponential {
  using Real = typename P::Real;

  /// Beyond this it is 0 or infinite.
  static constexpr Real limit = Format<Real>::bias;

  CHAOSWEEP_INLINE explicit Exponential(const P& x, const P& low = P::of(0)) {
    const P within = min(P::of(limit), max(P::of(-limit), x));
    k = fma(within, P::of(1 / log_of_two<Real>.high), P::of(rounder<Real>)) - rounder<Real>;
    r = fma(k, P::of(-log_of_two<Real>.high), within);  // This is exact.
    const P tail = fma(k, P::of(-log_of_two<Real>.low), low);
    const P whole = r + tail;
    rest = fma(whole * whole, polynomial(whole, exp_double, exp_single), tail);
  }

  /// Its value times 2^shift. Two factors reach the subnormal numbers, and infinity.
  CHAOSWEEP_INLINE P value(Real shift = 0) const {
    const DoubleWord<P> first = fast_two_sum(P::of(1), r);
    const P half = fma(k, P::of(0.5), P::of(rounder<Real>)) - rounder<Real>;
    return (first.high + (first.low + rest)) * power_of_two(half) * power_of_two(k - half + shift);
  }

  P k;
  P r;
  P rest;
};

/// 1 ulp.
template <class P>
P exp(const P& x) {
  return Exponential<P>(x).value();
}

/// The logarithm of a positive finite x, with a dozen more bits than a real holds.
template <class P>
CHAOSWEEP_INLINE DoubleWord<P> precise_log(const P& x) {
  using Real = typename P::Real;
  using F = Format<Real>;
  const auto subnormal = x < P::of(F::least);
  const P normal = select(subnormal, x * (1 / F::epsilon), x);
  const P fraction = binary_fraction(normal);
  const auto halved = P::of(static_cast<Real>(1.4142135623730951)) < fraction;
  const P m = select(halved, fraction * Real(0.5), fraction);
  const P e = binary_exponent(normal) + select(halved, P::of(1), P::of(0)) -
              select(subnormal, P::of(F::fraction_bits), P::of(0));
  // x = 2^e m, and m = (1 + s) / (1 - s).
  const P above = m - Real(1);
  const P below = m + Real(1);
  const P inverse = P::of(1) / below;
  const P s = above * inverse;
  const P s_low = fma(-s, m - (below - Real(1)), fma(-s, below, above)) * inverse;
  const DoubleWord<P> square = two_product(s, s);
  const P z = square.high;
  constexpr auto two_thirds = split_constant<Real>(0x1.5555555555555p-1, 0x1.5555555555555p-55);
  const DoubleWord<P> factor = fast_two_sum(
      P::of(two_thirds.high), fma(z, polynomial(z, log_double, log_single), P::of(two_thirds.low)));
  const DoubleWord<P> odd_terms = product(product(square, {s, P::of(0)}), factor);
  const DoubleWord<P> of_m = fast_two_sum(s + s, odd_terms.high);
  const DoubleWord<P> of_e = two_product(e, P::of(log_of_two<Real>.high));
  const DoubleWord<P> sum = fast_two_sum(of_e.high, of_m.high);
  const P slope = fma(z + z, z + Real(1), P::of(2));
  const P low = fma(e, P::of(log_of_two<Real>.low), of_e.low) + sum.low +
                (fma(slope, s_low, odd_terms.low) + of_m.low);
  return fast_two_sum(sum.high, low);
}

/// `usual` if x is positive and finite, and else the logarithm of x.
template <class P>
CHAOSWEEP_INLINE P special_log(const P& x, const P& usual) {
  const P infinite = P::of(Format<typename P::Real>::infinity);
  return select(P::of(0) < x, select(x < infinite, usual, x),
                select(P::of(0) <= x, -infinite, P::of(Format<typename P::Real>::not_a_number)));
}

/// 0.6 ulp.
template <class P>
P log(const P& x) {
  return special_log(x, precise_log(x).high);
}

/// 1.5 ulp.
template <class P>
P pow(const P& x, const P& y) {
  using Real = typename P::Real;
  const P zero = P::of(0);
  const P one = P::of(1);
  const P size = abs(x);
  const DoubleWord<P> logarithm = precise_log(size);
  const DoubleWord<P> exponent =
      product<P>({special_log(size, logarithm.high), logarithm.low}, {y, zero});
  const auto in_range = abs(exponent.high) < P::of(Exponential<P>::limit);
  P power = Exponential<P>(exponent.high, select(in_range, exponent.low, zero)).value();
  power = select(abs(size - one) <= zero, one, power);
  // y mod 2, or 0 if y is too large to be odd.
  const P parity = select(P::of(2 / Format<Real>::epsilon) <= abs(y), zero,
                          abs(fma(floor(y * Real(0.5)), P::of(-2), y)));
  const auto odd = abs(parity - one) + abs(y - floor(y)) <= zero;
  const P negative_base = select(
      parity <= zero, power,
      select(size < P::of(Format<Real>::infinity), P::of(Format<Real>::not_a_number), power));
  return select(abs(y) <= zero, one,
                select(odd, with_sign_of(x, power), select(x < zero, negative_base, power)));
}

/// 1.5 ulp.
template <class P>
P cosh(const P& x) {
  const P half = Exponential<P>(abs(x)).value(-1);
  return half + P::of(0.25) / half;
}

/// 2 ulp.
template <class P>
P sinh(const P& x) {
  const P size = abs(x);
  const P half = Exponential<P>(size).value(-1);
  const P z = x * x;
  return with_sign_of(
      x, select(size < P::of(1), fma(size * z, polynomial(z, sinh_double, sinh_single), size),
                half - P::of(0.25) / half));
}

/// 2 ulp.
template <class P>
P expm1(const P& x) {
  using Real = typename P::Real;
  // From 40 on the 1 is lost in rounding, or the exponential is.
  const Exponential<P> whole(max(P::of(-40), x));
  const P scale = power_of_two(min(whole.k, P::of(64)));
  const P less_one = fma(scale, whole.rest, fma(scale, whole.r, scale - Real(1)));
  return select(abs(x) <= P::of(0), x, select(x < P::of(40), less_one, whole.value()));
}

/// 1 ulp.
template <class P>
P log1p(const P& x) {
  const DoubleWord<P> sum = two_sum(P::of(1), x);
  const DoubleWord<P> logarithm = precise_log(sum.high);
  return select(abs(x) < P::of(Format<typename P::Real>::epsilon / 2), x,
                special_log(sum.high, logarithm.high + (logarithm.low + sum.low / sum.high)));
}

/// 2.5 ulp.
template <class P>
P asinh(const P& x) {
  using Real = typename P::Real;
  const P size = abs(x);
  const P z = x * x;
  const auto large = P::of(1 / Format<Real>::epsilon) < size;
  const P value = log1p(select(large, size, size + z / (sqrt(z + Real(1)) + Real(1))));
  return with_sign_of(x, select(large, value + log_of_two<Real>.high, value));
}

// Interpolation at Chebyshev nodes, of erf x = x + x E(x^2) on |x| <= 1, and of
// erf x = 1 - exp(-x^2) C((x - 2) / (x + 2)) on 1 <= x <= 6.
inline constexpr double erf_double[] = {
    0.12837916709551256,     -0.37612638903183543,   0.11283791670945006,
    -0.02686617064323777,    0.0052239776071164225,  -0.0008548325975389692,
    0.00012055294904839707,  -1.492473690741966e-05, 1.6447424703317362e-06,
    -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10};
inline constexpr double erf_single[] = {0.12837912617873729,  -0.37612343775327806,
                                        0.11280316652505075,  -0.02671505423226643,
                                        0.004921762027877231, -0.0005648059865503044};
inline constexpr double erfc_double[] = {
    0.2553956763105057,      -0.4271858474139585,    0.24165819424248763,
    -0.07897858101571269,    0.0037328924016564484,  0.006997461739200575,
    -0.0008471431229415333,  -0.0009819771114740715, 4.355265359817883e-05,
    0.00017436477257256738,  2.7560352756678313e-05, -2.7640727821912852e-05,
    -1.4166339069117108e-05, 1.8594273874294017e-06, 4.146302183268489e-06,
    -2.2281295763723567e-07};
inline constexpr double erfc_single[] = {
    0.25539570549376617,   -0.4271859338497961,   0.24165393283122974,   -0.07897178769468824,
    0.0038249967077246634, 0.0068432870546421675, -0.0013484752313763996};

/// 2 ulp.
template <class P>
P erf(const P& x) {
  using Real = typename P::Real;
  // From 6 on it rounds to 1.
  const P size = min(P::of(6), abs(x));
  const P z = size * size;
  const P rest =
      exp(-z) * polynomial((size - Real(2)) / (size + Real(2)), erfc_double, erfc_single);
  return with_sign_of(
      x, select(size < P::of(1), fma(size, polynomial(z, erf_double, erf_single), size),
                P::of(1) - rest));
}

/// 3 ulp.
template <class P>
P tanh(const P& x) {
  using Real = typename P::Real;
  // From 20 on it rounds to 1.
  const Exponential<P> twice(min(P::of(20), abs(x)) * Real(2));
  const P scale = power_of_two(twice.k);
  const P less_one = fma(scale, twice.rest, fma(scale, twice.r, scale - Real(1)));
  return with_sign_of(x, less_one / (less_one + Real(2)));
}

}  // namespace chaosweep::kernel
