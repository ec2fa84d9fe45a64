// The range of a quantity along an orbit, and the times of its maxima.
#pragma once

#include "kernels/math/real.hpp"

namespace chaosweep::kernel {

class Extremes {
 public:
  enum class Kind : unsigned char { maximum, minimum, end_point };

  /// An orbit at rest jitters by up to `noise`. A maximum counts only if it lies further than that
  /// from the extreme before it or after it.
  explicit Extremes(double noise) : noise_(noise) {}

  /// Takes the points in the order of their times, which are not negative.
  void add(Kind kind, double time, double value) {
    low_ = value < low_ ? value : low_;
    high_ = value > high_ ? value : high_;
    if (kind == Kind::end_point) {
      previous_ = previous_ <= Format<double>::infinity ? previous_ : value;
      return;
    }
    unconfirmed_ = kind == Kind::maximum ? time : unconfirmed_;
    if (unconfirmed_ >= 0 && abs(value - previous_) > noise_) {
      first_maximum_ = maxima_++ == 0 ? unconfirmed_ : first_maximum_;
      last_maximum_ = unconfirmed_;
      unconfirmed_ = -1;
    }
    previous_ = value;
  }

  double low() const { return low_; }
  double high() const { return high_; }
  double amplitude() const { return (high_ - low_) / 2; }
  /// The mean time between maxima; NaN if there are fewer than two.
  double cycle_time() const {
    return maxima_ > 1 ? (last_maximum_ - first_maximum_) / (maxima_ - 1)
                       : Format<double>::not_a_number;
  }

 private:
  double noise_;
  double low_ = Format<double>::infinity;
  double high_ = -Format<double>::infinity;
  double first_maximum_ = 0;
  double last_maximum_ = 0;
  int maxima_ = 0;
  double previous_ = Format<double>::not_a_number;  ///< The value at the last extreme.
  double unconfirmed_ = -1;  ///< The time of the last maximum, until it is known to count.
};

}  // namespace chaosweep::kernel
