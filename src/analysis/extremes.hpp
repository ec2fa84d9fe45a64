// The range of a quantity along an orbit, and the times of its maxima.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

namespace chaosweep {

class Extremes {
 public:
  enum class Kind : unsigned char { maximum, minimum, end_point };

  /// An orbit at rest jitters by up to `noise`. A maximum counts only if it lies further than that
  /// from the extreme before it or after it.
  explicit Extremes(double noise) : noise_(noise) {}

  /// Takes the points in the order of their times, which are not negative.
  void add(Kind kind, double time, double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    if (kind == Kind::end_point) {
      previous_ = std::isnan(previous_) ? value : previous_;
      return;
    }
    unconfirmed_ = kind == Kind::maximum ? time : unconfirmed_;
    if (unconfirmed_ >= 0 && std::abs(value - previous_) > noise_) {
      first_maximum_ = maxima_++ == 0 ? unconfirmed_ : first_maximum_;
      last_maximum_ = std::exchange(unconfirmed_, -1);
    }
    previous_ = value;
  }

  double amplitude() const { return (high_ - low_) / 2; }
  /// The mean time between maxima; NaN if there are fewer than two.
  double cycle_time() const {
    return maxima_ > 1 ? (last_maximum_ - first_maximum_) / (maxima_ - 1) : std::nan("");
  }

 private:
  double noise_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  double first_maximum_ = 0;
  double last_maximum_ = 0;
  int maxima_ = 0;
  double previous_ = std::nan("");  ///< The value at the last extreme.
  double unconfirmed_ = -1;         ///< The time of the last maximum, until it is known to count.
};

}  // namespace chaosweep
