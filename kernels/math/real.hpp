// The two real types, and machine vectors of them.
#pragma once

#include "kernels/math/extent.hpp"

namespace chaosweep::kernel {

/// One bit a lane.
using LaneSet = unsigned long long;

template <class Real>
struct Format;

template <>
struct Format<double> {
  using Bits = unsigned long long;
  static constexpr int fraction_bits = 52;
  static constexpr int exponent_bits = 11;
  static constexpr double epsilon = 0x1p-52;
  static constexpr double root_epsilon = 0x1p-26;
  static constexpr double huge = 0x1p1000;
  static constexpr double tiny = 0x1p-960;
  static constexpr double least = 0x1p-1022;                ///< The least normal number.
  static constexpr Bits inverse_bits = 0x7FDE623822FC16E6;  ///< See `rough_inverse`.
  /// See kernels/troughs.hpp.
  static constexpr double trough = 0x1p-400;
  static constexpr double lift = 0x1p100;
};

template <>
struct Format<float> {
  using Bits = unsigned;
  static constexpr int fraction_bits = 23;
  static constexpr int exponent_bits = 8;
  static constexpr float epsilon = 0x1p-23F;
  static constexpr float root_epsilon = 0x1p-11F;
  static constexpr float huge = 0x1p120F;
  static constexpr float tiny = 0x1p-105F;
  static constexpr Bits inverse_bits = 0x7EF311C7;
  static constexpr float trough = 0x1p-85F;
  static constexpr float lift = 0x1p12F;
};

template <class T, int Width>
struct Native {
  using Type [[gnu::vector_size(sizeof(T) * Width)]] = T;
};

template <class T>
struct Native<T, 1> {
  using Type = T;
};

CHAOSWEEP_INLINE double fma(double a, double b, double c) {
  return __builtin_fma(a, b, c);
}
CHAOSWEEP_INLINE float fma(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}
CHAOSWEEP_INLINE double sqrt(double a) {
  return __builtin_sqrt(a);
}
CHAOSWEEP_INLINE float sqrt(float a) {
  return __builtin_sqrtf(a);
}
CHAOSWEEP_INLINE double abs(double a) {
  return __builtin_fabs(a);
}
CHAOSWEEP_INLINE float abs(float a) {
  return __builtin_fabsf(a);
}

}  // namespace chaosweep::kernel
