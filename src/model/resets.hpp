// The [[events]] of a model, as events of its system.
//
// A reset is a *wall* where it keeps the orbit on its surface and turns it back. Ever shorter
// bounces on a wall end in contact, in which the wall's force acts in the direction of its
// impulses, until the orbit is pulled away (di Bernardo et al., Piecewise-smooth Dynamical Systems,
// 2008, chapter 2). A reset is a *threshold* where it takes the orbit back from its surface.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// Makes all of a system's jumps events, with sliding and contact. `rounding` is the precision's
/// epsilon. With `fail_at_branch_points`, a series that reaches a branch point ends its orbit.
System with_events(System system, double rounding, bool fail_at_branch_points);

}  // namespace chaosweep
