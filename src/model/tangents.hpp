// Tangent equations, for Lyapunov exponents (Benettin et al., Meccanica 15, 1980).
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// Adds `count` tangent vectors. After every step they are made orthonormal, and orthogonal to the
/// gradients of `constraints`, so no direction can be lost however strongly it contracts.
/// Lengths count each state in units of its scale, which must be constant along an orbit.
System with_tangents(System system, int count, std::span<const Expr> constraints,
                     std::span<const Expr> scales);

/// The logarithm of the growth of one vector between two times, given the variables at each.
double log_growth(const System& system, int vector, const double* before, const double* after);

}  // namespace chaosweep
