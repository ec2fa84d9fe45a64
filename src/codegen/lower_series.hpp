// The recurrences of a system's Taylor series, as routines.
#pragma once

#include "codegen/program.hpp"

namespace chaosweep {

/// Fills in the part of the program that Taylor's method needs.
void lower_series(const System& system, Program& program);

}  // namespace chaosweep
