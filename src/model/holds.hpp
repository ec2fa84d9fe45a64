// What sliding and contact share: a field that keeps the orbit on a surface, and the way out of it.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// The same rates with the multiple of a direction taken from them that keeps `function` constant.
/// `direction` becomes the one that changes `function` at the rate 1. A state that alone moves
/// `function` gets its rate without cancellation, so that a velocity that is held at 0 stays 0.
std::vector<Expr> constrained(std::vector<Expr> rates, Expr function,
                              std::map<Expr, Expr>& direction);

/// The change of a function along a direction, at a fixed time.
Expr slope_along(Expr function, const std::map<Expr, Expr>& direction);

/// Adds an event that ends a hold where `margin` falls below 0.
Event& add_release(System& system, Expr active, Expr margin);

/// A guard just after the orbit has left its surface is rounding error. So it gets a discrete
/// variable added to it, which is then set to this, on the side where the orbit is.
Expr bias_of(const System& system, Expr guard, Expr side, double rounding);

/// The states, each moved on to the surfaces that hold the orbit.
std::map<Expr, Expr> held_states(const System& system);

}  // namespace chaosweep
