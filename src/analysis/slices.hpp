// A grid as slices. Within one the equations stay the same, and only the initial state varies.
#pragma once

#include "analysis/variable.hpp"
#include "model/system.hpp"

namespace chaosweep {

class Slices {
 public:
  Slices(const Problem& problem, const System& system);

  std::int64_t count() const { return size_of(parameter_dimensions_); }
  std::int64_t points_each() const { return size_of(initial_dimensions_); }
  /// The dimensions that cut the grid into slices.
  std::vector<Extent> extents() const;
  /// The dimensions over initial conditions.
  const std::vector<std::size_t>& initial_dimensions() const { return initial_dimensions_; }

  std::int64_t slice_of(std::int64_t point) const;
  /// The grid's number for a point of a slice.
  std::int64_t point(std::int64_t slice, std::int64_t place) const;
  /// The neighbour before a slice, on the last axis along which it has one; -1 for the first.
  std::int64_t before(std::int64_t slice) const;

  const Grid& grid() const { return grid_; }

 private:
  std::int64_t size_of(const std::vector<std::size_t>& dimensions) const;

  const Grid& grid_;
  std::vector<std::size_t> parameter_dimensions_;
  std::vector<std::size_t> initial_dimensions_;
};

}  // namespace chaosweep
