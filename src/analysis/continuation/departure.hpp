// The direction in which a branch leaves its first solution.
#pragma once

#include "analysis/continuation/corrector.hpp"

namespace chaosweep {

struct Departure {
  Solved solved;
  Vector tangent;
  BranchSample sample;
};

/// From a seed it is the branch through it. From a special point it is the new branch: the one that
/// crosses at a branch point, the doubled orbits, or the small cycles of a Hopf point.
std::optional<Departure> depart(Corrector& corrector, const Start& start);

}  // namespace chaosweep
