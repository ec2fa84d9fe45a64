// Rounding, the sine and cosine, and rough logarithms, on packs.
#pragma once

#include "kernels/math/double_word.hpp"

namespace chaosweep::kernel {

/// Adding this to a value of less than half its size rounds the value to a whole number.
template <class Real>
inline constexpr Real rounder = Real(1.5) / Format<Real>::epsilon;

/// pi as the sum of two reals.
template <class Real>
inline constexpr Real pi_high = static_cast<Real>(0x1.921fb54442d18p+1);
template <class Real>
inline constexpr Real pi_low =
    split_constant<Real>(0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53).low;

/// `value`, negated if the sign bit of x is set.
template <class P>
CHAOSWEEP_INLINE P with_sign_of(const P& x, const P& value) {
  return exclusive_or(value, x.template rearranged<0, 0>(~(~typename P::Word{0} >> 1U), 0));
}

template <class P>
CHAOSWEEP_INLINE P sign(const P& x) {
  const P zero = P::of(0);
  return select(zero < x, P::of(1), select(x < zero, P::of(-1), x));
}

template <class P>
CHAOSWEEP_INLINE P floor(const P& x) {
  using Real = typename P::Real;
  const P shift = sign(x) * (1 / Format<Real>::epsilon);
  const P nearest = select(abs(x) < abs(shift), (x + shift) - shift, x);
  return select(x < nearest, nearest - Real(1), nearest);
}

/// floor(log2(x)), for a positive normal x.
template <class P>
CHAOSWEEP_INLINE P binary_exponent(const P& x) {
  using Real = typename P::Real;
  using F = Format<Real>;
  constexpr Real shift = 1 / F::epsilon;
  return x.template rearranged<F::fraction_bits, 0>(~typename P::Word{0},
                                                    __builtin_bit_cast(typename P::Word, shift)) -
         (shift + F::bias);
}

/// x / 2^binary_exponent(x), in [1, 2).
template <class P>
CHAOSWEEP_INLINE P binary_fraction(const P& x) {
  using Real = typename P::Real;
  using Word = typename P::Word;
  return x.template rearranged<0, 0>((Word{1} << Format<Real>::fraction_bits) - 1,
                                     __builtin_bit_cast(Word, Real(1)));
}

template <class P, int N>
CHAOSWEEP_INLINE P polynomial(const P& z, const double (&coefficients)[N]) {
  using Real = typename P::Real;
  P sum = P::of(static_cast<Real>(coefficients[N - 1]));
  CHAOSWEEP_UNROLL
  for (int i = N - 2; i >= 0; --i) {
    sum = fma(sum, z, P::of(static_cast<Real>(coefficients[i])));
  }
  return sum;
}

/// With the coefficients for the pack's precision.
template <class P, int N, int M>
CHAOSWEEP_INLINE P polynomial(const P& z, const double (&in_double)[N],
                              const double (&in_single)[M]) {
  if constexpr (native::is_double<typename P::Real>) {
    return polynomial(z, in_double);
  } else {
    return polynomial(z, in_single);
  }
}

// Near-minimax fits on |r| <= 1.001 pi/2, by least squares at Chebyshev nodes, of
// sin r = r + r^3 S(r^2) and cos r = 1 + r^2 C(r^2).
inline constexpr double sine_double[] = {-0.16666666666666666,    0.008333333333333208,
                                         -0.00019841269841213867, 2.7557319211902345e-06,
                                         -2.505210693991419e-08,  1.6058942935454397e-10,
                                         -7.643071952063618e-13,  2.7219864141573866e-15};
inline constexpr double cosine_double[] = {-0.49999999999999983,    0.041666666666664284,
                                           -0.0013888888888782835,  2.480158727869083e-05,
                                           -2.755731648463179e-07,  2.0876565742784615e-09,
                                           -1.1462988049877176e-11, 4.6097580574980393e-14};
inline constexpr double sine_single[] = {-0.16666660234275085, 0.008333082916774152,
                                         -0.00019810751938115033, 2.608166904731753e-06};
inline constexpr double cosine_single[] = {-0.4999992977435751, 0.04166393143345631,
                                           -0.0013855528400150627, 2.3185924185923363e-05};

template <class P>
struct SineCosine {
  P sine;
  P cosine;
};

/// From one reduction, x = r + k pi. The absolute error is at most 4e-16 for |x| <= 1e12 in double
/// precision, and 3e-7 for |x| <= 1e4 in single. Where neighbouring reals are a quarter of a
/// radian apart (from 2^50, or 2^21) the result is NaN, unless x is `Wrapped`, and so known small.
template <bool Wrapped = false, class P>
CHAOSWEEP_INLINE SineCosine<P> sine_cosine(const P& x) {
  using Real = typename P::Real;
  const P shifted = fma(x, P::of(1 / pi_high<Real>), P::of(rounder<Real>));
  const P k = shifted - rounder<Real>;
  P r = fma(k, P::of(-pi_low<Real>), fma(k, P::of(-pi_high<Real>), x));
  if constexpr (!Wrapped) {
    r = select(abs(x) < P::of(Format<Real>::largest_angle), r, P::of(Format<Real>::not_a_number));
  }
  const P flip = shifted.template rearranged<0, 8 * sizeof(Real) - 1>(~typename P::Word{0}, 0);
  const P z = r * r;
  const P sine = polynomial(z, sine_double, sine_single);
  const P cosine = polynomial(z, cosine_double, cosine_single);
  return {exclusive_or(fma(r * z, sine, r), flip), exclusive_or(fma(z, cosine, P::of(1)), flip)};
}

/// Takes whole turns out of an angle, leaving it in [-pi, pi], and returns their number.
template <class P>
CHAOSWEEP_INLINE P take_turns(P& angle) {
  using Real = typename P::Real;
  // Rounded down, so that pi stays pi. Or it would swap with -pi each time, even when a switch
  // cuts a step to no length, and rounding could then undo the switch for ever.
  constexpr Real per_turn = Real(0.5) / pi_high<Real> * (1 - Format<Real>::epsilon);
  const P turns = fma(angle, P::of(per_turn), P::of(rounder<Real>)) - rounder<Real>;
  angle = fma(turns, P::of(-2 * pi_low<Real>), fma(turns, P::of(-2 * pi_high<Real>), angle));
  return turns;
}

/// Step sizes need only a rough logarithm, and a real's bits are one. This is
/// `rough_one + rough_unit * log2(x)` for x >= 0, with an error in log2(x) below 0.09.
template <class P>
CHAOSWEEP_INLINE P rough_log(const P& x) {
  using Real = typename P::Real;
  return x.template rearranged<Format<Real>::exponent_bits + 1, 0>(
      ~typename P::Word{0}, __builtin_bit_cast(typename P::Word, Real(1)));
}

template <class Real>
inline constexpr Real rough_unit = Real(1) / (2 << Format<Real>::exponent_bits);
template <class Real>
inline constexpr Real rough_one = Real(1.25) - rough_unit<Real>;

/// 1 / x within 6%, for a positive normal x. For an infinite x or a NaN its size is huge.
template <class P>
CHAOSWEEP_INLINE P rough_inverse(const P& x) {
  return x.bits_taken_from(Format<typename P::Real>::inverse_bits);
}

/// The inverse of `rough_log`.
template <class P>
CHAOSWEEP_INLINE P rough_exp(const P& y) {
  return y.template rearranged<0, Format<typename P::Real>::exponent_bits + 1>(~typename P::Word{0},
                                                                               0);
}

}  // namespace chaosweep::kernel
