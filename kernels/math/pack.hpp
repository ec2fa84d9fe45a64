// A pack is `Count` machine vectors of `Width` reals, one orbit to a lane. Each operation visits
// the vectors in turn, which hides the latency of one behind the others.
//
// Every operation is a correctly rounded IEEE one, or acts on bits, so that a lane's result does
// not depend on the width, the compiler or the instruction set.
#pragma once

#include "kernels/math/native.hpp"

namespace chaosweep::kernel {

/// `I` counts the vectors. Operations and copies are expanded over it, not looped, which lets
/// compilers keep packs in registers and shortens their work.
template <class T, int Width, int... I>
struct Vectors {
  using Real = T;
  using Vector = typename Native<T, Width>::Type;
  using Word = typename Format<T>::Bits;
  using Words = typename Native<Word, Width>::Type;
  using Self = Vectors;
  using Part = Vectors<T, Width, 0>;  ///< One of its vectors.
  static constexpr int lanes = Width * sizeof...(I);
  static_assert(lanes <= 64, "a LaneSet holds 64 lanes");

  /// The outcome of a comparison.
  struct Mask {
    decltype(Vector{} < Vector{}) v[sizeof...(I)];
  };

  template <int>
  using Each = Vector;

  Vector v[sizeof...(I)];

  // clang-format off
  Vectors() = default;
  ~Vectors() = default;
  CHAOSWEEP_INLINE explicit Vectors(Each<I>... each) : v{each...} {}
  CHAOSWEEP_INLINE Vectors(const Self& other) : v{other.v[I]...} {}
  CHAOSWEEP_INLINE Self& operator=(const Self& other) { ((v[I] = other.v[I]), ...); return *this; }  // NOLINT(*-self-assignment)

  CHAOSWEEP_INLINE static Self of(T value) { return Self((value - Each<I>{})...); }

  CHAOSWEEP_INLINE friend Self operator+(const Self& a, const Self& b) { return Self((a.v[I] + b.v[I])...); }
  CHAOSWEEP_INLINE friend Self operator-(const Self& a, const Self& b) { return Self((a.v[I] - b.v[I])...); }
  CHAOSWEEP_INLINE friend Self operator*(const Self& a, const Self& b) { return Self((a.v[I] * b.v[I])...); }
  CHAOSWEEP_INLINE friend Self operator/(const Self& a, const Self& b) { return Self((a.v[I] / b.v[I])...); }
  CHAOSWEEP_INLINE friend Self operator-(const Self& a) { return Self((-a.v[I])...); }
  CHAOSWEEP_INLINE friend Self operator*(const Self& a, T b) { return Self((a.v[I] * b)...); }
  CHAOSWEEP_INLINE friend Self operator+(const Self& a, T b) { return Self((a.v[I] + b)...); }
  CHAOSWEEP_INLINE friend Self operator-(const Self& a, T b) { return Self((a.v[I] - b)...); }
  CHAOSWEEP_INLINE friend Mask operator<(const Self& a, const Self& b) { return {{(a.v[I] < b.v[I])...}}; }
  CHAOSWEEP_INLINE friend Mask operator<=(const Self& a, const Self& b) { return {{(a.v[I] <= b.v[I])...}}; }
  CHAOSWEEP_INLINE friend Self select(const Mask& m, const Self& a, const Self& b) { return Self((m.v[I] ? a.v[I] : b.v[I])...); }
  CHAOSWEEP_INLINE friend Self fma(const Self& a, const Self& b, const Self& c) { return Self(native::fused<T, Width>(a.v[I], b.v[I], c.v[I])...); }
  CHAOSWEEP_INLINE friend Self sqrt(const Self& a) { return Self(native::root<T, Width>(a.v[I])...); }
  CHAOSWEEP_INLINE friend Self abs(const Self& a) { return a.template rearranged<0, 0>(~Word{0} >> 1U, 0); }

  /// Both give `b` when either is NaN.
  CHAOSWEEP_INLINE friend Self max(const Self& a, const Self& b) { return Self(native::larger<T, Width>(a.v[I], b.v[I])...); }
  CHAOSWEEP_INLINE friend Self min(const Self& a, const Self& b) { return Self(native::smaller<T, Width>(a.v[I], b.v[I])...); }

  /// The lanes in which a < b, and those in which a <= b.
  CHAOSWEEP_INLINE friend LaneSet lanes_below(const Self& a, const Self& b) { return ((native::less<T, Width, false>(a.v[I], b.v[I]) << (I * Width)) | ...); }
  CHAOSWEEP_INLINE friend LaneSet lanes_within(const Self& a, const Self& b) { return ((native::less<T, Width, true>(a.v[I], b.v[I]) << (I * Width)) | ...); }
  // clang-format on

  CHAOSWEEP_INLINE friend Self exclusive_or(const Self& a, const Self& b) {
    return Self(__builtin_bit_cast(
        Vector, __builtin_bit_cast(Words, a.v[I]) ^ __builtin_bit_cast(Words, b.v[I]))...);
  }

  /// Each lane's bits, as an integer, are subtracted from `whole`.
  CHAOSWEEP_INLINE Self bits_taken_from(Word whole) const {
    return Self(__builtin_bit_cast(Vector, whole - __builtin_bit_cast(Words, v[I]))...);
  }

  /// Each lane's bits become ((bits >> Right) << Left & keep) | add.
  template <int Right, int Left>
  CHAOSWEEP_INLINE Self rearranged(Word keep, Word add) const {
    return Self(__builtin_bit_cast(
        Vector, (((__builtin_bit_cast(Words, v[I]) >> Right) << Left) & keep) | add)...);
  }

  /// The vectors from number `first` on of a larger pack, and the way back.
  template <class Whole>
  CHAOSWEEP_INLINE static Self part_of(const Whole& whole, int first) {
    return Self(whole.v[first + I]...);
  }
  template <class Whole>
  CHAOSWEEP_INLINE void put_into(Whole& whole, int first) const {
    ((whole.v[first + I] = v[I]), ...);
  }

  CHAOSWEEP_INLINE T get(int lane) const {
    if constexpr (lanes == 1) {
      return v[0];
    } else {
      T value;
      __builtin_memcpy(&value, reinterpret_cast<const char*>(v) + lane * sizeof(T), sizeof(T));
      return value;
    }
  }

  CHAOSWEEP_INLINE void set(int lane, T value) {
    if constexpr (lanes == 1) {
      v[0] = value;
    } else {
      __builtin_memcpy(reinterpret_cast<char*>(v) + lane * sizeof(T), &value, sizeof(T));
    }
  }
};

template <class T, int Width, int Count, int... I>
struct Counted : Counted<T, Width, Count - 1, Count - 1, I...> {};

template <class T, int Width, int... I>
struct Counted<T, Width, 0, I...> {
  using Type = Vectors<T, Width, I...>;
};

template <class T, int Width, int Count>
using Pack = typename Counted<T, Width, Count>::Type;

/// The value in one lane of a pack, or of a real that holds for all lanes.
template <class T>
CHAOSWEEP_INLINE auto in_lane(const T& value, int lane) {
  if constexpr (requires { value.get(lane); }) {
    return value.get(lane);
  } else {
    return value;
  }
}

CHAOSWEEP_INLINE LaneSet lane_bit(int lane) {
  return LaneSet{1} << lane;
}

/// Removes the lowest lane from a set that is not empty, and returns it.
CHAOSWEEP_INLINE int take_lane(LaneSet& set) {
#if defined(__CUDACC_RTC__)
  set = 0;  // A thread has one lane.
  return 0;
#else
  const int lane = __builtin_ctzll(set);
  set &= set - 1;
  return lane;
#endif
}

}  // namespace chaosweep::kernel
