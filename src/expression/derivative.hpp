// Derivatives of expressions. Those of jumps count as 0.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

/// The derivative of a function's value by its operand `i`.
Expr partial(Expr node, int i);

/// The change of each root when each leaf changes by `seed(leaf)`; a null seed is 0.
std::vector<Expr> differentiate(std::span<const Expr> roots, const std::function<Expr(Expr)>& seed);

/// The derivative by one leaf.
Expr derivative(Expr root, Expr leaf);

/// The derivative along the orbits of x' = rates.
Expr time_derivative(Expr root, std::span<const Expr> rates);

}  // namespace chaosweep
