// Sliding along a jump that attracts from both sides, as Filippov defined it (Differential
// Equations with Discontinuous Righthand Sides, 1988). The orbit follows the combination of the
// fields on the two sides that is tangent to the surface, until one of them turns away from it.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// The system's switches must be events already. `rounding` is the precision's epsilon.
System with_sliding(System system, double rounding);

}  // namespace chaosweep
