// A pack is `Count` machine vectors of `Width` reals, one orbit to a lane. Each operation visits
// the vectors in turn, which hides the latency of one behind the others.
//
// Every operation is a correctly rounded IEEE one, or acts on bits, so that a lane's result does
// not depend on the width, the compiler or the instruction set.
#pragma once

#include "kernels/native.hpp"

namespace chaosweep::kernel {

#define CHAOSWEEP_EACH_VECTOR(Result, expression) \
  Result result;                                  \
  CHAOSWEEP_UNROLL                                \
  for (int i = 0; i < Count; ++i) {               \
    result.v[i] = (expression);                   \
  }                                               \
  return result

template <class T, int Width, int Count>
struct Pack {
  using Real = T;
  using Vector = typename Native<T, Width>::Type;
  using Word = typename Format<T>::Bits;
  using Words = typename Native<Word, Width>::Type;
  static constexpr int lanes = Width * Count;
  static_assert(lanes <= 64, "a LaneSet holds 64 lanes");

  /// The outcome of a comparison.
  struct Mask {
    decltype(Vector{} < Vector{}) v[Count];
  };

  Vector v[Count];

  CHAOSWEEP_INLINE static Pack of(T value) { CHAOSWEEP_EACH_VECTOR(Pack, value - Vector{}); }

  CHAOSWEEP_INLINE T get(int lane) const {
    T value;
    __builtin_memcpy(&value, reinterpret_cast<const char*>(v) + lane * sizeof(T), sizeof(T));
    return value;
  }

  CHAOSWEEP_INLINE void set(int lane, T value) {
    __builtin_memcpy(reinterpret_cast<char*>(v) + lane * sizeof(T), &value, sizeof(T));
  }

  /// Each lane's bits become ((bits >> right) << left & keep) | add.
  template <int Right, int Left>
  CHAOSWEEP_INLINE Pack rearranged(Word keep, Word add) const {
    CHAOSWEEP_EACH_VECTOR(
        Pack, __builtin_bit_cast(
                  Vector, (((__builtin_bit_cast(Words, v[i]) >> Right) << Left) & keep) | add));
  }

  // clang-format off
  CHAOSWEEP_INLINE friend Pack operator+(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] + b.v[i]); }
  CHAOSWEEP_INLINE friend Pack operator-(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] - b.v[i]); }
  CHAOSWEEP_INLINE friend Pack operator*(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] * b.v[i]); }
  CHAOSWEEP_INLINE friend Pack operator/(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] / b.v[i]); }
  CHAOSWEEP_INLINE friend Pack operator-(const Pack& a) { CHAOSWEEP_EACH_VECTOR(Pack, -a.v[i]); }
  CHAOSWEEP_INLINE friend Pack operator*(const Pack& a, T b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] * b); }
  CHAOSWEEP_INLINE friend Pack operator+(const Pack& a, T b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] + b); }
  CHAOSWEEP_INLINE friend Pack operator-(const Pack& a, T b) { CHAOSWEEP_EACH_VECTOR(Pack, a.v[i] - b); }
  CHAOSWEEP_INLINE friend Mask operator<(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Mask, a.v[i] < b.v[i]); }
  CHAOSWEEP_INLINE friend Mask operator<=(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Mask, a.v[i] <= b.v[i]); }
  CHAOSWEEP_INLINE friend Pack select(const Mask& m, const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, m.v[i] ? a.v[i] : b.v[i]); }
  CHAOSWEEP_INLINE friend Pack fma(const Pack& a, const Pack& b, const Pack& c) { CHAOSWEEP_EACH_VECTOR(Pack, (native::fused<T, Width>(a.v[i], b.v[i], c.v[i]))); }
  CHAOSWEEP_INLINE friend Pack sqrt(const Pack& a) { CHAOSWEEP_EACH_VECTOR(Pack, (native::root<T, Width>(a.v[i]))); }
  /// Both give `b` when either is NaN.
  CHAOSWEEP_INLINE friend Pack max(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, (native::larger<T, Width>(a.v[i], b.v[i]))); }
  CHAOSWEEP_INLINE friend Pack min(const Pack& a, const Pack& b) { CHAOSWEEP_EACH_VECTOR(Pack, (native::smaller<T, Width>(a.v[i], b.v[i]))); }
  // clang-format on

  CHAOSWEEP_INLINE friend Pack abs(const Pack& a) {
    return a.template rearranged<0, 0>(~Word{0} >> 1U, 0);
  }

  CHAOSWEEP_INLINE friend Pack exclusive_or(const Pack& a, const Pack& b) {
    CHAOSWEEP_EACH_VECTOR(Pack, __builtin_bit_cast(Vector, __builtin_bit_cast(Words, a.v[i]) ^
                                                               __builtin_bit_cast(Words, b.v[i])));
  }

  /// The lanes in which a < b.
  CHAOSWEEP_INLINE friend LaneSet lanes_below(const Pack& a, const Pack& b) {
    return compare<false>(a, b);
  }

  /// The lanes in which a <= b.
  CHAOSWEEP_INLINE friend LaneSet lanes_within(const Pack& a, const Pack& b) {
    return compare<true>(a, b);
  }

 private:
  template <bool OrEqual>
  CHAOSWEEP_INLINE static LaneSet compare(const Pack& a, const Pack& b) {
    LaneSet set = 0;
    CHAOSWEEP_UNROLL
    for (int i = 0; i < Count; ++i) {
      set |= native::less<T, Width, OrEqual>(a.v[i], b.v[i]) << (i * Width);
    }
    return set;
  }
};

#undef CHAOSWEEP_EACH_VECTOR

CHAOSWEEP_INLINE LaneSet lane_bit(int lane) {
  return LaneSet{1} << lane;
}

/// Removes the lowest lane from a set that is not empty, and returns it.
CHAOSWEEP_INLINE int take_lane(LaneSet& set) {
  const int lane = __builtin_ctzll(set);
  set &= set - 1;
  return lane;
}

}  // namespace chaosweep::kernel
