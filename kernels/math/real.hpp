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
  static constexpr int bias = 1023;
  static constexpr double infinity = __builtin_bit_cast(double, 0x7FF0000000000000);
  static constexpr double not_a_number = __builtin_bit_cast(double, 0x7FF8000000000000);
  static constexpr double largest_angle = 0x1p50;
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
  static constexpr int bias = 127;
  static constexpr float infinity = __builtin_bit_cast(float, 0x7F800000);
  static constexpr float not_a_number = __builtin_bit_cast(float, 0x7FC00000);
  static constexpr float largest_angle = 0x1p21F;
  static constexpr float epsilon = 0x1p-23F;
  static constexpr float root_epsilon = 0x1p-11F;
  static constexpr float huge = 0x1p120F;
  static constexpr float tiny = 0x1p-105F;
  static constexpr float least = 0x1p-126F;
  static constexpr Bits inverse_bits = 0x7EF311C7;
  static constexpr float trough = 0x1p-85F;
  static constexpr float lift = 0x1p12F;
};

template <class T, int Width>
struct Native {
#if !defined(__CUDACC_RTC__)
  using Type [[gnu::vector_size(sizeof(T) * Width)]] = T;
#endif
};

template <class T>
struct Native<T, 1> {
  using Type = T;
};

#if defined(__CUDACC_RTC__)
#define CHAOSWEEP_BUILTIN(name) ::name
#else
#define CHAOSWEEP_BUILTIN(name) __builtin_##name
#endif

CHAOSWEEP_INLINE double fma(double a, double b, double c) {
  return CHAOSWEEP_BUILTIN(fma)(a, b, c);
}
CHAOSWEEP_INLINE float fma(float a, float b, float c) {
  return CHAOSWEEP_BUILTIN(fmaf)(a, b, c);
}
CHAOSWEEP_INLINE double sqrt(double a) {
  return CHAOSWEEP_BUILTIN(sqrt)(a);
}
CHAOSWEEP_INLINE float sqrt(float a) {
  return CHAOSWEEP_BUILTIN(sqrtf)(a);
}
CHAOSWEEP_INLINE double abs(double a) {
  return CHAOSWEEP_BUILTIN(fabs)(a);
}
CHAOSWEEP_INLINE float abs(float a) {
  return CHAOSWEEP_BUILTIN(fabsf)(a);
}

#undef CHAOSWEEP_BUILTIN

}  // namespace chaosweep::kernel
