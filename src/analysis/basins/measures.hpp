// How entangled the basins of a map over two axes are. Labels stream past in the grid's order, and
// only a few rows of them are held.
#pragma once

#include <array>

#include "analysis/slices.hpp"

namespace chaosweep {

class BasinMeasures {
 public:
  BasinMeasures(const Slices& slices, std::int64_t box);

  /// Takes the label of the grid's next point.
  void add(int label);
  std::vector<Table> tables() const;

 private:
  /// The distances, in cells, at which pairs are compared.
  static constexpr std::array<std::int64_t, 4> gaps{1, 2, 4, 8};

  struct Sums {
    double entropy = 0;
    double boxes = 0;
    double boundary_boxes = 0;
    std::array<std::int64_t, gaps.size()> pairs{};
    std::array<std::int64_t, gaps.size()> uncertain{};
  };

  int earlier(std::int64_t by) const { return recent_[(next_ - by) & (std::ssize(recent_) - 1)]; }
  void add_box(Sums& sums) const;
  static double uncertainty_exponent(const Sums& sums);

  const Slices& slices_;
  std::int64_t box_;
  std::array<std::int64_t, 2> strides_{};
  std::array<std::int64_t, 2> sizes_{};
  std::vector<std::int32_t> recent_;
  std::int64_t next_ = 0;
  std::vector<Sums> sums_;
};

}  // namespace chaosweep
