// The successive points at which an orbit meets a Poincare section.
#pragma once

#include "dynamics/state_space.hpp"

namespace chaosweep {

/// Each point is the wrapped state, then the whole turns of each angle, then the time.
class SectionPoints {
 public:
  explicit SectionPoints(const StateSpace& space)
      : stride_(space.states() + space.angles().size() + 1) {}

  std::size_t size() const { return values_.size() / stride_; }
  /// The number of values in a point.
  std::size_t stride() const { return stride_; }
  const double* operator[](std::size_t i) const { return values_.data() + i * stride_; }
  /// `back(0)` is the last point.
  const double* back(std::size_t i = 0) const { return (*this)[size() - 1 - i]; }
  double time(std::size_t i) const { return (*this)[i][stride_ - 1]; }

  void add(const double* point) { values_.insert(values_.end(), point, point + stride_); }
  void reserve_more(std::size_t count);
  void keep_last(std::size_t count);

 private:
  std::size_t stride_;
  std::vector<double> values_;
};

/// The turns of an angle, fractions included, from one section point to another.
double turns_between(const StateSpace& space, const double* from, const double* to,
                     std::size_t angle);

/// For each angle, the whole turns per return over the last `period` returns.
std::vector<double> winding_numbers(const StateSpace& space, const SectionPoints& points,
                                    int period);

}  // namespace chaosweep
