// Symbolic derivatives. The step functions `sign` and `floor` have the derivative 0 everywhere.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

/// The partial derivative of a node with respect to its operand `i`.
Expr partial(Expr node, int i);

/// Forward mode: the directional derivative of each root, where `seed(leaf)` is the derivative of
/// that leaf. A null seed means 0.
std::vector<Expr> differentiate(std::span<const Expr> roots, const std::function<Expr(Expr)>& seed);

/// The partial derivative with respect to one leaf.
Expr derivative(Expr root, Expr leaf);

/// The total time derivative along the orbits of x' = rates.
Expr time_derivative(Expr root, std::span<const Expr> rates);

}  // namespace chaosweep
