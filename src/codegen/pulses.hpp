// Where a function is constant to within rounding, nothing in a step shows a pulse further on. So
// steps are limited by what the equations could do within them.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// In one step the argument may move by `distance`, plus `share` of its distance from 0.
struct Reach {
  Expr argument;
  double distance;
  double share;
};

/// The limits for sinusoids of time, and for functions of the state that are flat far from 0.
std::vector<Reach> reaches_of(const std::vector<Expr>& functions);

/// The leaf `unknown`, which stands for a wanted step, shortened to keep those limits. It is for
/// the methods that have no series.
Expr longest_step(const System& system);

/// The forcing is every part of the functions that depends only on time, and on states that are
/// clocks. Interval arithmetic bounds it over a step of length `unknown`. The step is too long if
/// one of these expressions is above 1, which means that an operation in the forcing
///  - could rise to over four times its size at both ends of the step, or
///  - could sweep more than a third of all the values that it ever takes.
std::vector<Expr> forcing_tests(const System& system);

}  // namespace chaosweep
