// Where a function is constant to within rounding, its Taylor series does not show a pulse further
// on. So the change of such a function's argument in one step is limited.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

struct Reach {
  Expr argument;
  double distance;
  bool relative;  ///< It may also move by half its distance from 0.
};

std::vector<Reach> reaches_of(const std::vector<Expr>& functions);

}  // namespace chaosweep
