// The key `offset`: how far a twin starts from its orbit.
#pragma once

#include "model/problem.hpp"

namespace chaosweep {

struct Offsets {
  std::vector<Expr> by_state;
  double smallest;  ///< Of those that are not 0, over the grid.
};

/// A number is an offset of the first state, and a table gives one for each state named.
Offsets read_offsets(Problem& problem, const Value& value, const std::string& name);

}  // namespace chaosweep
