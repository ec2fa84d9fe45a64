// Tangent equations, for Lyapunov exponents (Benettin et al., Meccanica 15, 1980).
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// Adds `count` tangent vectors. After every step they are made orthonormal, and orthogonal to the
/// gradients of `constraints`, so no direction can be lost however strongly it contracts.
///
/// The growth of vector v so far is f 2^e, with f in memory 2 v and e in memory 2 v + 1.
System with_tangents(System system, int count, std::span<const Expr> constraints);

}  // namespace chaosweep
