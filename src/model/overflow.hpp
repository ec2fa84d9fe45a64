// Equations whose value is finite though an intermediate value is infinite, or 0/0.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

/// Clears the fractions within a denominator: 1/(1 + (K/c)^2) becomes c^2/(c^2 + K^2), which
/// is smooth at c = 0.
std::vector<Expr> without_nested_fractions(std::span<const Expr> functions);

/// The same functions in a slower form that has no Taylor series. Sums and quotients of
/// exponentials are scaled by their largest term, so only a result that is too large overflows.
/// Where a quotient is exactly 0/0, it takes the limit by l'Hopital's rule, and 0 log 0 is 0.
std::vector<Expr> without_overflow(std::span<const Expr> functions);

}  // namespace chaosweep
