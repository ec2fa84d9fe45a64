// The few operations that vector extensions lack or compile badly, for each instruction set.
// Each falls back to a loop over the elements, which gives the same bits.
#pragma once

#include "kernels/math/real.hpp"

namespace chaosweep::kernel::native {

template <class T, int Width>
inline constexpr int bytes = Width == 1 ? 0 : static_cast<int>(sizeof(T)) * Width;

template <class T>
inline constexpr bool is_double = sizeof(T) == sizeof(double);

// Instructions are named in assembly, which GCC and Clang read alike; their builtins differ from
// version to version.
#define CHAOSWEEP_X86_BINARY(name)                             \
  V result;                                                    \
  if constexpr (is_double<T>) {                                \
    asm(name "pd %2, %1, %0" : "=v"(result) : "v"(a), "v"(b)); \
  } else {                                                     \
    asm(name "ps %2, %1, %0" : "=v"(result) : "v"(a), "v"(b)); \
  }                                                            \
  return result

#if defined(__AVX512F__)
inline constexpr int widest = 64;
#elif defined(__AVX2__) && defined(__FMA__)
inline constexpr int widest = 32;
#elif defined(__aarch64__)
inline constexpr int widest = 16;
#else
inline constexpr int widest = -1;
#endif

template <class T, int Width, class V>
CHAOSWEEP_INLINE V fused(V a, V b, V c) {
  if constexpr (Width == 1) {
    return kernel::fma(a, b, c);
  } else if constexpr (bytes<T, Width> != widest) {
    for (int i = 0; i < Width; ++i) {
      c[i] = kernel::fma(a[i], b[i], c[i]);
    }
    return c;
  } else {
#if __has_builtin(__builtin_elementwise_fma)
    return __builtin_elementwise_fma(a, b, c);
#elif defined(__AVX512F__)
    constexpr int current_rounding = 4;
    if constexpr (is_double<T>) {
      return __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, current_rounding);
    } else {
      return __builtin_ia32_vfmaddps512_mask(a, b, c, 0xffff, current_rounding);
    }
#elif defined(__x86_64__)
    if constexpr (is_double<T>) {
      return __builtin_ia32_vfmaddpd256(a, b, c);
    } else {
      return __builtin_ia32_vfmaddps256(a, b, c);
    }
#elif defined(__aarch64__)
    if constexpr (is_double<T>) {
      asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(c) : "w"(a), "w"(b));
    } else {
      asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(c) : "w"(a), "w"(b));
    }
    return c;
#endif
  }
}

template <class T, int Width, class V>
CHAOSWEEP_INLINE V root(V a) {
  if constexpr (Width == 1) {
    return kernel::sqrt(a);
#if defined(__x86_64__)
  } else if constexpr (bytes<T, Width> == widest && is_double<T>) {
    asm("vsqrtpd %0, %0" : "+v"(a));
    return a;
  } else if constexpr (bytes<T, Width> == widest) {
    asm("vsqrtps %0, %0" : "+v"(a));
    return a;
#endif
  } else {
    for (int i = 0; i < Width; ++i) {
      a[i] = kernel::sqrt(a[i]);
    }
    return a;
  }
}

template <class T, int Width, class V>
CHAOSWEEP_INLINE V larger(V a, V b) {
#if defined(__x86_64__)
  if constexpr (bytes<T, Width> == widest) {
    CHAOSWEEP_X86_BINARY("vmax");
  }
#endif
  return a > b ? a : b;
}

template <class T, int Width, class V>
CHAOSWEEP_INLINE V smaller(V a, V b) {
#if defined(__x86_64__)
  if constexpr (bytes<T, Width> == widest) {
    CHAOSWEEP_X86_BINARY("vmin");
  }
#endif
  return a < b ? a : b;
}

#undef CHAOSWEEP_X86_BINARY

/// One bit an element: a < b, or a <= b.
template <class T, int Width, bool OrEqual, class V>
CHAOSWEEP_INLINE LaneSet less(V a, V b) {
  if constexpr (Width == 1) {
    return static_cast<LaneSet>(OrEqual ? a <= b : a < b);
#if defined(__AVX512F__)
  } else if constexpr (bytes<T, Width> == widest && is_double<T>) {
    return __builtin_ia32_cmppd512_mask(a, b, OrEqual ? 0x12 : 0x11, 0xff, 4);
  } else if constexpr (bytes<T, Width> == widest) {
    return __builtin_ia32_cmpps512_mask(a, b, OrEqual ? 0x12 : 0x11, 0xffff, 4);
#elif defined(__AVX2__)
  } else if constexpr (bytes<T, Width> == widest && is_double<T>) {
    return __builtin_ia32_movmskpd256(__builtin_bit_cast(V, OrEqual ? a <= b : a < b));
  } else if constexpr (bytes<T, Width> == widest) {
    return __builtin_ia32_movmskps256(__builtin_bit_cast(V, OrEqual ? a <= b : a < b));
#endif
  } else {
    const auto holds = OrEqual ? a <= b : a < b;
    LaneSet set = 0;
    CHAOSWEEP_UNROLL
    for (int i = 0; i < Width; ++i) {
      set |= static_cast<LaneSet>(holds[i] & 1) << i;
    }
    return set;
  }
}

}  // namespace chaosweep::kernel::native
