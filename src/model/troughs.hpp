// States that can never leave 0, such as populations. Their errors are relative to their present
// size, and they may fall below the range of floating point and come back.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// Disjoint least groups of states whose rates all vanish when the group does. Near 0 a group's
/// equations are linear in its states, and the other functions do not feel it.
std::vector<std::vector<int>> invariant_groups(const System& system);

/// Gives each such group a discrete variable, its depth, for kernels/troughs.hpp.
System with_depths(System system);

}  // namespace chaosweep
