// Tangent equations, for Lyapunov exponents (Benettin et al., Meccanica 15, 1980).
#pragma once

#include <span>

#include "model/system.hpp"

namespace chaosweep {

/// Each step orthonormalises the vectors, at a cost of states * vectors^2 operations.
inline constexpr std::int64_t most_tangent_operations = std::int64_t{64} * 64 * 64;

/// Adds `count` tangent vectors. Lengths count each state in units of its scale, which must be
/// constant along an orbit. `meets_jumps` is as in `Tangents`.
System with_tangents(System system, int count, std::span<const Expr> constraints,
                     std::span<const Expr> scales, bool meets_jumps);

/// Adds one tangent vector that is never rescaled, so that it ends as the Jacobian of the flow
/// times its first value. That is 0 until the caller sets it. `scales` are those of its errors.
System with_plain_tangent(System system, std::span<const Expr> scales, bool meets_jumps);

/// Adds a vector along each axis, less its part across the constraints. Each is only scaled to the
/// length 1, so that together with their growth they are the Jacobian of the flow.
System with_separate_tangents(System system, std::span<const Expr> constraints,
                              std::span<const Expr> scales, bool meets_jumps);

/// Makes a system of `with_tangents` keep the alignment index of its vectors, as they would be had
/// they never been made orthogonal: SALI for two vectors, and GALI for more. Returns its variable.
///
/// Those vectors are the orthonormal ones times a triangular matrix, which is kept with columns of
/// length 1. GALI is the product of its diagonal, so no digits cancel however small it gets.
Expr add_alignment_index(System& system);

/// Gives an orbit that has been launched the index of orthonormal vectors.
void reset_alignment(const System& system, double* variables);

/// Whether tangent vectors need saltation matrices.
bool meets_jumps(const Problem& problem);

/// To be called once the system has all its events. It does nothing if there are no tangents.
///
/// At each jump the vectors are multiplied by its saltation matrix (Muller, Chaos, Solitons and
/// Fractals 5, 1995). After every step they are made orthonormal, and orthogonal to the gradients
/// of the constraints, so no direction can be lost however strongly it contracts. One that a map, a
/// reset or a hold takes to 0 is replaced by a new one.
System with_finished_tangents(System system, double rounding);

/// For separate tangents: sets `jacobian` from an orbit's variables, divided by one power of two so
/// that no entry is above 1. Returns that power's exponent.
double scaled_jacobian(const System& system, const double* variables,
                       std::vector<double>& jacobian);

/// The logarithm of the growth of one vector between two times, given the variables at each. It is
/// minus infinity if the vector has collapsed meanwhile.
double log_growth(const System& system, int vector, const double* before, const double* after);

}  // namespace chaosweep
