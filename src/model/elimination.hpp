// Solves equations that are linear in their highest derivatives.
#pragma once

#include <vector>

#include "expression/graph.hpp"
#include "expression/tokens.hpp"

namespace chaosweep {

/// An expression that is 0, and where it comes from.
struct Residual {
  Expr value;
  const Source* source;
  bool derived = false;  ///< From a Lagrangian.
};

/// An entry of the mass matrix's diagonal, before and after the elimination.
struct Pivot {
  Expr before;
  Expr after;
};

/// Replaces the `unknown` leaves that `values` still holds by the solution of the residuals, and
/// returns the pivots of those that are derived.
std::vector<Pivot> solve_coupled(std::vector<Residual> residuals, std::vector<Expr>& values);

}  // namespace chaosweep
