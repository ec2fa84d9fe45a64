// Whether equations really jump where a function in them does.
#pragma once

#include "model/problem.hpp"

namespace chaosweep {

/// The expression on the surface guard = 0. If the guard is linear in a state, that is eliminated.
Expr on_surface(Expr expression, Expr guard);

/// The name of a function that makes a rate jump as the state changes, or "". A `sign` whose two
/// branches meet, as in x^2 sign(x), does not.
std::string first_state_jump(const Problem& problem);

}  // namespace chaosweep
