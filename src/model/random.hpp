// Seeded random numbers that are the same with every standard library.
#pragma once

#include <cstdint>

namespace chaosweep {

/// SplitMix64 (Steele, Lea and Flood, 2014). Any place in its sequence can be reached at once.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t position = 0)
      : state_(seed + position * increment) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += increment;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53);
  }

  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(count));
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15U;
  std::uint64_t state_;
};

}  // namespace chaosweep
