// Jumps, kinks and branch points: the places where a system is not analytic.
#pragma once

#include <string>

#include "model/system.hpp"

namespace chaosweep {

/// The name of a function in the expressions that has a jump or a kink, or "".
std::string first_switch(std::span<const Expr> expressions);

/// The name of a function in the expression that may jump, or "".
std::string first_jump(Expr expression);

/// The name of a function whose argument's range does not exclude its branch point, or "".
std::string first_branch_point(const System& system);

/// Makes each jump and kink an event. Its branch is then a discrete variable, the same for a whole
/// step. With `fail_at_branch_points`, a series that reaches a branch point ends its orbit.
System with_switches(System system, bool fail_at_branch_points);

}  // namespace chaosweep
