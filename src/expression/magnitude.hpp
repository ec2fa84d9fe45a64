// How large the terms of an expression are, before they cancel. These sizes change with the units
// just as the expression does, so errors and distances can be measured against them.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

/// |node|, without the call where the node cannot be negative.
Expr absolute(Expr node);

enum class Sines : std::uint8_t {
  pass_errors,  ///< The magnitude of sin(a) is that of a, as it is for rounding errors.
  bounded,      ///< It is at most 1.
};

/// For each root, a running error bound (Higham, Accuracy and Stability of Numerical Algorithms,
/// 3.3): if each varying leaf is wrong by e times `of_leaf(leaf)`, and each operation by e times
/// its result, the root is wrong by about e times this.
std::vector<Expr> magnitudes(std::span<const Expr> roots,
                             const std::function<Expr(Expr)>& of_leaf = absolute,
                             Sines sines = Sines::pass_errors);

/// For each root, its size if no terms cancelled and each sine were at its peak.
std::vector<Expr> term_sizes(std::span<const Expr> roots);

}  // namespace chaosweep
