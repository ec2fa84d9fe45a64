// The Stormer-Verlet method, in its velocity form.
#pragma once

#include "kernels/steppers/composition.hpp"

namespace chaosweep::kernel {

struct VerletWeights {
  static constexpr int order = 2;
  static constexpr int count = 1;
  static constexpr double of[count] = {1};
};

template <class Model>
using Verlet = FixedStep<Model, Composition<VerletWeights>>;

}  // namespace chaosweep::kernel
