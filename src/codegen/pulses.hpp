// A series that starts where a function is flat to rounding knows nothing of a pulse further on. So
// the arguments of such functions may move only so far in one step.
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
