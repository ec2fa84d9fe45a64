// A set of points, as the cells of a grid that they occupy.
#pragma once

#include <optional>

#include "analysis/bytes.hpp"
#include "dynamics/state_space.hpp"

namespace chaosweep {

class Cells {
 public:
  /// The finest grid on which the cells of the earlier points hold 99% of the later ones, and the
  /// reverse. There is none if the orbits were still drifting.
  static std::optional<Cells> fit(int states, const std::vector<double>& earlier,
                                  const std::vector<double>& later);

  bool contains(const double* point) const;
  /// The longest side of a cell.
  double size() const;

  void write(Bytes& out) const;
  void read(ByteReader& in);

 private:
  std::uint64_t key(const double* point) const;
  /// Replaces the occupied cells by those of the points.
  void occupy(const std::vector<double>& points);
  double share_inside(const std::vector<double>& points) const;

  std::vector<double> origin_;
  std::vector<double> side_;
  std::vector<std::uint64_t> keys_;  ///< Sorted.
};

}  // namespace chaosweep
