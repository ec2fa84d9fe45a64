// Finds where a function of the multipliers or eigenvalues is 0, between two solutions of a branch.
#pragma once

#include "analysis/continuation/corrector.hpp"

namespace chaosweep {

struct Located {
  Solved solved;
  Vector tangent;
  int unstable;  ///< The directions that are unstable on both sides.
};

/// Nothing if the function jumps there, or if the two solutions lie on different branches.
std::optional<Located> locate(Corrector& corrector, Solved low, Solved high,
                              const std::function<double(const Stability&)>& function);

}  // namespace chaosweep
