#include "analysis/slices.hpp"

namespace chaosweep {

Slices::Slices(const Problem& problem, const System& system) : grid_(problem.grid) {
  for (std::size_t d = 0; d < grid_.dimensions().size(); ++d) {
    const Dimension& dimension = grid_.dimensions()[d];
    const bool only_initial = problem.sets_only_initial_state(dimension) &&
                              !Problem::affects(dimension, system.functions());
    (only_initial ? initial_dimensions_ : parameter_dimensions_).push_back(d);
  }
}

std::int64_t Slices::size_of(const std::vector<std::size_t>& dimensions) const {
  std::int64_t product = 1;
  for (const std::size_t d : dimensions) {
    product *= grid_.dimensions()[d].size;
  }
  return product;
}

std::vector<Extent> Slices::extents() const {
  std::vector<Extent> extents;
  extents.reserve(parameter_dimensions_.size());
  for (const std::size_t d : parameter_dimensions_) {
    extents.push_back({grid_.dimensions()[d].name, grid_.dimensions()[d].size});
  }
  return extents;
}

std::int64_t Slices::slice_of(std::int64_t point) const {
  std::int64_t slice = 0;
  for (const std::size_t d : parameter_dimensions_) {
    slice = slice * grid_.dimensions()[d].size + grid_.index(point, d);
  }
  return slice;
}

std::int64_t Slices::point(std::int64_t slice, std::int64_t place) const {
  std::int64_t number = 0;
  for (auto [dimensions, rest] :
       {std::pair{&parameter_dimensions_, slice}, std::pair{&initial_dimensions_, place}}) {
    for (auto d = dimensions->rbegin(); d != dimensions->rend(); ++d) {
      number += rest % grid_.dimensions()[*d].size * grid_.stride(*d);
      rest /= grid_.dimensions()[*d].size;
    }
  }
  return number;
}

std::int64_t Slices::before(std::int64_t slice) const {
  std::int64_t stride = 1;
  for (auto d = parameter_dimensions_.rbegin(); d != parameter_dimensions_.rend(); ++d) {
    if (slice / stride % grid_.dimensions()[*d].size > 0) {
      return slice - stride;
    }
    stride *= grid_.dimensions()[*d].size;
  }
  return -1;
}

}  // namespace chaosweep
