// Takes the inner sums out of the routines of a large system's series, for
// kernels/math/convolutions.hpp to compute. What is left has no loop, and so compiles quickly.
#pragma once

#include "codegen/program.hpp"

namespace chaosweep {

/// As the members of `kernel::Convolutions`.
struct ConvolutionTable {
  std::vector<int> slots;
  int products = 0;
  int squares = 0;
  int sums = 0;
};

/// Makes a routine of the program load its inner sums from new slots.
ConvolutionTable hoist_convolutions(Program& program, Routine& routine);

}  // namespace chaosweep
