// Sizes that a generated model fixes at compile time and the interpreter knows only at run time.
#pragma once

#if defined(CHAOSWEEP_PLAIN_LOOPS)
#define CHAOSWEEP_INLINE inline
#define CHAOSWEEP_UNROLL
#else
#define CHAOSWEEP_INLINE [[gnu::always_inline]] inline
#define CHAOSWEEP_UNROLL _Pragma("GCC unroll 32")
#endif

#define CHAOSWEEP_ROLL _Pragma("GCC unroll 1")

namespace chaosweep::kernel {

template <int N>
struct Fixed {
  constexpr operator int() const { return N; }  // NOLINT(google-explicit-constructor)
};

template <int A, int B>
constexpr Fixed<A * B> operator*(Fixed<A> /*a*/, Fixed<B> /*b*/) {
  return {};
}

/// `Extent` zeroed elements. The interpreter adds the case of an `int` extent, which needs a heap.
template <class T, class Extent>
struct Buffer;

template <class T, int N>
struct Buffer<T, Fixed<N>> {
  explicit Buffer(Fixed<N> /*size*/) {}
  T* data() { return items; }
  const T* data() const { return items; }
  T& operator[](int i) { return items[i]; }
  const T& operator[](int i) const { return items[i]; }

  T items[N > 0 ? N : 1] = {};
};

template <class T, class Extent>
struct Buffer<T, const Extent> : Buffer<T, Extent> {
  using Buffer<T, Extent>::Buffer;
};

}  // namespace chaosweep::kernel
