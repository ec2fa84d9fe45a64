// Whether orbits really keep to a model's constraints.
#pragma once

#include "model/problem.hpp"

namespace chaosweep {

/// Refuses a constraint that the flow does not preserve, or that depends on the others, since each
/// removes a Lyapunov exponent. It is tested at seeded states near the initial conditions.
void check_constraints(const Problem& problem);

}  // namespace chaosweep
