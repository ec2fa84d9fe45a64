// Whether orbits really keep to a model's constraints.
#pragma once

#include "model/problem.hpp"

namespace chaosweep {

/// Refuses a constraint that the equations lead away from, or that adds nothing to the others,
/// since each one takes away a Lyapunov exponent. It is tried at seeded states around the starts.
void check_constraints(const Problem& problem);

}  // namespace chaosweep
