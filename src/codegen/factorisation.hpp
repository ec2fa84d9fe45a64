// The linear algebra of the implicit method, as expressions: a sparse LU factorisation of
// W = shift - J, for the exact Jacobian J. It pivots on the diagonal, in an order that keeps the
// factors sparse, so every lane does the same operations. A pivot that is too small shows in the
// step's error, and a shorter step has a larger one.
#pragma once

#include <optional>

#include "model/system.hpp"

namespace chaosweep {

struct Factorisation {
  /// df/dt for each state, and then the factors. The leaf `unknown` 0 is the shift.
  std::vector<Expr> factors;
  /// The inverse of W times the vector of the `state` leaves. The `unknown` leaves are those
  /// values.
  std::vector<Expr> solution;
};

/// Nothing if it would take too many operations.
std::optional<Factorisation> factorise(const System& system);

}  // namespace chaosweep
