// Follows a branch by pseudo-arclength continuation (Keller, 1977), and finds its special points.
#pragma once

#include "analysis/continuation/atlas.hpp"

namespace chaosweep {

/// `floor` is the least scale of each state. A branch that meets one of `known` ends with a few
/// samples on that.
Branch follow_branch(Shooting& shooting, const Plane& plane, const Start& start,
                     const Scales& floor, const Atlas& known);

}  // namespace chaosweep
