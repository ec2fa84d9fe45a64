#include "model/grid.hpp"

#include <algorithm>
#include <set>

#include "model/random.hpp"

namespace chaosweep {

bool Grid::add(Dimension dimension) {
  if (dimension.size > max_points / size_) {
    return false;
  }
  size_ *= dimension.size;
  dimensions_.push_back(std::move(dimension));
  return true;
}

std::int64_t Grid::stride(std::size_t dimension) const {
  std::int64_t product = 1;
  for (std::size_t d = dimension + 1; d < dimensions_.size(); ++d) {
    product *= dimensions_[d].size;
  }
  return product;
}

std::int64_t Grid::index(std::int64_t point, std::size_t dimension) const {
  return point / stride(dimension) % dimensions_[dimension].size;
}

void Grid::fill(std::int64_t point, double* parameters) const {
  for (auto dimension = dimensions_.rbegin(); dimension != dimensions_.rend(); ++dimension) {
    for (const Coordinate& coordinate : dimension->coordinates) {
      parameters[coordinate.parameter] = coordinate.value(point % dimension->size);
    }
    point /= dimension->size;
  }
}

std::vector<std::int64_t> Grid::sample(std::int64_t count, std::uint64_t seed) const {
  return sample_below(size_, count, seed);
}

std::vector<std::int64_t> Grid::spanning_points() const {
  constexpr std::int64_t scattered = 48;
  constexpr std::int64_t along_axis = 256;
  std::vector<std::int64_t> points = sample(scattered, 1);
  const std::size_t bases = points.size();
  for (std::size_t d = 0; d < dimensions_.size(); ++d) {
    std::vector<std::int64_t> places = sample_below(dimensions_[d].size, along_axis, 1);
    places.insert(places.end(), {0, dimensions_[d].size - 1});
    for (const std::int64_t place : places) {
      const std::int64_t base = points[points.size() % bases];
      points.push_back(base + (place - index(base, d)) * stride(d));
    }
  }
  return points;
}

// Floyd's algorithm (Bentley, Programming Pearls, 1987).
std::vector<std::int64_t> sample_below(std::int64_t size, std::int64_t count, std::uint64_t seed) {
  Random random(seed);
  std::set<std::int64_t> chosen;
  for (std::int64_t top = std::max<std::int64_t>(size - count, 0); top < size; ++top) {
    if (!chosen.insert(random.below(top + 1)).second) {
      chosen.insert(top);
    }
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace chaosweep
