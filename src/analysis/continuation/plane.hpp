// The one or two parameters that a continuation varies, and the lines along which it follows
// branches.
#pragma once

#include <array>
#include "analysis/option_reader.hpp"

namespace chaosweep {

/// The values of those parameters.
using Place = std::array<double, 2>;

struct SweptParameter {
  /// The change that counts as 1 in the length of a step: half the range.
  double scale(double value) const;
  /// From 0 to 1 over the range, and back.
  double fraction(double value) const;
  double value_at(double fraction) const;

  std::string name;
  int parameter;
  std::size_t dimension;
  double low;
  double high;
  bool logarithmic;
};

struct Line {
  int axis;  ///< The one that varies. Lines along the second serve only to find curves.
  std::int64_t index = 0;  ///< Of the other's value on the grid.
};

class Plane {
 public:
  /// Reads `along`, and refuses a sweep that has no such axes.
  explicit Plane(OptionReader& table);

  const Problem& problem() const { return problem_; }
  const std::vector<SweptParameter>& axes() const { return axes_; }
  const std::vector<Line>& lines() const { return lines_; }
  /// The line along the first axis on which a point of the grid lies, or -1.
  int line_of(std::int64_t point) const;

  Place place_of(const InitialCondition& initial) const;
  void move(InitialCondition& initial, const Place& place) const;

  /// The number of the job's initial conditions at each place.
  std::int64_t initial_conditions() const;
  /// The point of the grid with one of them, at an index along a line.
  std::int64_t point_on(const Line& line, std::int64_t index, std::int64_t initial_condition) const;

 private:
  const Problem& problem_;
  std::vector<SweptParameter> axes_;
  std::vector<Line> lines_;
};

}  // namespace chaosweep
