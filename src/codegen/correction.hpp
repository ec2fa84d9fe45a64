// The correction at the end of a Taylor step, as expressions.
//
// The series of order p give a polynomial X for a step of length h. It misses the equations by the
// defect d = f(X) - X', and the orbit by e, where L e = d for L = d/dt - J and the Jacobian J.
// Since d has a zero of order p at the step's start, Hermite's quadrature needs it only at the end.
// With n = p + 3,
//
//   e = 3 h d / n - 3 h^2 L d / (n (n - 1)) + h^3 L L d / (n (n - 1) (n - 2)).
//
// That takes one evaluation of f with two derivatives, and leaves about a thousandth of the error.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// For each state the velocity whose polynomial integrates to the state's own, or -1. Such a
/// position has no defect.
std::vector<int> integrands_of(const System& system);

/// Each state's e; then for each an estimate of the error that is left, which is 0 for a position.
/// Their `unknown` leaves are, for each state, X', X'' / 2 and X''' / 6; and then h.
std::vector<Expr> correction(const System& system, int order);

/// The derivative of each event's function along the orbit.
std::vector<Expr> event_rates(const System& system);

}  // namespace chaosweep
