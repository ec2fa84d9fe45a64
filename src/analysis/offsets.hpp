// The key `offset`: how far a twin starts from its orbit.
#pragma once

#include <limits>

#include "model/problem.hpp"

namespace chaosweep {

/// The smallest offset over the grid that is not 0.
struct OffsetSize {
  double absolute = std::numeric_limits<double>::infinity();
  double relative = absolute;  ///< To max(1, the state that it is added to).
};

struct Offsets {
  std::vector<Expr> by_state;
  OffsetSize size;
};

/// A number is an offset of the first state, and a table gives one for each state named.
Offsets read_offsets(Problem& problem, const Value& value, const std::string& name);

}  // namespace chaosweep
