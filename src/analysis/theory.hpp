// A model's closed forms, which every result of it holds beside what was measured.
#pragma once

#include "analysis/variable.hpp"
#include "model/problem.hpp"

namespace chaosweep {

class Theory {
 public:
  explicit Theory(const Problem& problem);

  const std::vector<Variable>& variables() const { return variables_; }
  /// NaN where a closed form does not exist, or the initial condition is invalid.
  std::vector<Column> compute(std::span<const std::int64_t> points) const;

  /// One row, for parameters that need not lie on the grid.
  std::vector<Column> compute(const InitialCondition& initial) const;

 private:
  std::vector<Column> blank(std::size_t rows) const;
  void fill(const InitialCondition& initial, std::vector<Column>& columns, std::size_t row) const;

  const Problem& problem_;
  std::vector<Variable> variables_;
  Formula formula_;
};

}  // namespace chaosweep
