// Sizes that a generated model fixes at compile time and the interpreter knows only at run time.
#pragma once

// A GPU keeps an object in registers only if all its uses are inlined, with known indices. A CPU
// gains by keeping rare or long work `CHAOSWEEP_APART`.
#if defined(__CUDACC_RTC__)
#define CHAOSWEEP_INLINE __forceinline__
#define CHAOSWEEP_APART __forceinline__
#define CHAOSWEEP_UNROLL _Pragma("unroll")
#define CHAOSWEEP_UNROLL_ON_GPU _Pragma("unroll")
#define CHAOSWEEP_ROLL _Pragma("unroll 1")
#else
#if defined(CHAOSWEEP_PLAIN_LOOPS)
#define CHAOSWEEP_INLINE inline
#define CHAOSWEEP_UNROLL
#else
#define CHAOSWEEP_INLINE [[gnu::always_inline]] inline
// GCC drops this request if the loop's condition calls anything, even the conversion of a Fixed.
#define CHAOSWEEP_UNROLL _Pragma("GCC unroll 32")
#endif
#define CHAOSWEEP_APART [[gnu::noinline]]
#define CHAOSWEEP_UNROLL_ON_GPU
#define CHAOSWEEP_ROLL _Pragma("GCC unroll 1")
#endif

// For a loop whose length grows with the system.
#if defined(CHAOSWEEP_MANY_STATES) && !defined(__CUDACC_RTC__)
#define CHAOSWEEP_UNROLL_STATES CHAOSWEEP_ROLL
#else
#define CHAOSWEEP_UNROLL_STATES CHAOSWEEP_UNROLL
#endif

namespace chaosweep::kernel {

template <int N>
struct Fixed {
  constexpr operator int() const { return N; }  // NOLINT(google-explicit-constructor)
};

template <int A, int B>
constexpr Fixed<A * B> operator*(Fixed<A> /*a*/, Fixed<B> /*b*/) {
  return {};
}

/// `Extent` elements, not initialised. The interpreter adds the case of an `int` extent, which
/// needs a heap.
template <class T, class Extent>
struct Buffer;

template <class T, int N>
struct Buffer<T, Fixed<N>> {
  CHAOSWEEP_INLINE explicit Buffer(Fixed<N> /*size*/) {}
  CHAOSWEEP_INLINE T* data() { return items; }
  CHAOSWEEP_INLINE const T* data() const { return items; }
  CHAOSWEEP_INLINE T& operator[](int i) { return items[i]; }
  CHAOSWEEP_INLINE const T& operator[](int i) const { return items[i]; }

  T items[N > 0 ? N : 1];
};

template <class T, class Extent>
struct Buffer<T, const Extent> : Buffer<T, Extent> {
  using Buffer<T, Extent>::Buffer;
};

template <class T>
CHAOSWEEP_INLINE void copy(const T* from, int count, T* to) {
  CHAOSWEEP_UNROLL_STATES
  for (int i = 0; i < count; ++i) {
    to[i] = from[i];
  }
}

}  // namespace chaosweep::kernel
