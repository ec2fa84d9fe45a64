// Symbolic derivatives. The step functions `sign` and `floor` have the derivative 0 everywhere.
#pragma once

#include <map>

#include "expression/graph.hpp"

namespace chaosweep {

/// The partial derivative of a node with respect to its operand `i`.
Expr partial(Expr node, int i);

/// Forward mode: the directional derivative of each root, where `seed(leaf)` is the derivative of
/// that leaf. A null seed means 0.
std::vector<Expr> differentiate(std::span<const Expr> roots, const std::function<Expr(Expr)>& seed);

/// The partial derivatives that are not 0, by the index of their leaf.
using Gradient = std::map<int, Expr>;

/// Those of each root with respect to the leaves of one kind. The work grows with their number.
std::vector<Gradient> gradients(std::span<const Expr> roots, Op leaves = Op::state);

/// The derivative along a vector with a component for each of the first states, at a fixed time.
Expr derivative_along(Expr root, std::span<const Expr> direction);

/// The partial derivative with respect to one leaf.
Expr derivative(Expr root, Expr leaf);

/// The total time derivative along the orbits of x' = rates.
Expr time_derivative(Expr root, std::span<const Expr> rates);

}  // namespace chaosweep
