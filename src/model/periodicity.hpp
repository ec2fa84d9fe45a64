// Whether equations repeat in an angle or in time, as their model claims.
#pragma once

#include "model/grid.hpp"
#include "model/model.hpp"

namespace chaosweep {

/// The first state whose rate changes when `leaf` grows by `shift`, somewhere on the grid, or -1.
///
/// The leaf must reach the rates through periodic functions only, which rules out a pulse that no
/// trial would meet; then the rates are compared at seeded random states.
int first_not_repeating(const Model& model, const Grid& grid, Expr leaf, Expr shift);

}  // namespace chaosweep
