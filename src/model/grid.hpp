// The points of a sweep. They are numbered with the last dimension running fastest, and their
// values are computed on demand, so that a grid of any size takes no memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "expression/interval.hpp"

namespace chaosweep {

inline constexpr std::int64_t max_points = std::int64_t{1} << 40;
inline constexpr std::size_t max_axes = 24;

/// A name that a dimension sets.
struct Coordinate {
  std::string name;
  int parameter;
  std::function<double(std::int64_t)> value;
  Interval range;
  bool logarithmic = false;
};

struct Dimension {
  std::string name;
  std::int64_t size;
  std::vector<Coordinate> coordinates;
  std::vector<std::string> words = {};  ///< Its values, if it sets no name.

  /// Whether it is an axis of [sweep].
  bool is_axis() const { return coordinates.size() == 1 && coordinates[0].name == name; }
};

class Grid {
 public:
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  std::int64_t size() const { return size_; }

  /// Returns false, and adds nothing, if the grid would pass `max_points`.
  bool add(Dimension dimension);

  /// The difference in number between neighbours along a dimension.
  std::int64_t stride(std::size_t dimension) const;
  std::int64_t index(std::int64_t point, std::size_t dimension) const;

  /// Writes the swept values of a point into `parameters`.
  void fill(std::int64_t point, double* parameters) const;

  /// `count` seeded points in rising order, or all if there are no more.
  std::vector<std::int64_t> sample(std::int64_t count, std::uint64_t seed) const;

  /// Some seeded points, and others that between them take the ends of each dimension and every
  /// value of a short one.
  std::vector<std::int64_t> spanning_points() const;

 private:
  std::vector<Dimension> dimensions_;
  std::int64_t size_ = 1;
};

/// `count` different seeded numbers below `size` in rising order, or all if there are no more.
std::vector<std::int64_t> sample_below(std::int64_t size, std::int64_t count, std::uint64_t seed);

}  // namespace chaosweep
