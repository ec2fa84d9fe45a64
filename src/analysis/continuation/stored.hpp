// The solutions of a stored skeleton, for `verify` and `replay`.
#pragma once

#include "analysis/continuation/plane.hpp"

namespace chaosweep {

std::unique_ptr<ListedSolutions> stored_solutions(const Plane& plane, const ShootingModel& model,
                                                  StoredTables tables);

}  // namespace chaosweep
