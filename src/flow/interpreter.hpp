// The back end that needs no compiler: it runs a program's instructions through the same steppers
// as a compiled kernel, to the same bits.
#pragma once

#include "flow/codegen/program.hpp"

namespace chaosweep {

void interpret(const Program& program, kernel::Call& call);

}  // namespace chaosweep
