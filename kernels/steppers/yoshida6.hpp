// A symplectic method of order 6: solution A of Yoshida, Physics Letters A 150 (1990).
#pragma once

#include "kernels/steppers/composition.hpp"

namespace chaosweep::kernel {

struct Yoshida6Weights {
  static constexpr int order = 6;
  static constexpr int count = 7;
  static constexpr double of[count] = {0.78451361047755726382,  0.23557321335935813368,
                                       -1.17767998417887100695, 1.31518632068391121889,
                                       -1.17767998417887100695, 0.23557321335935813368,
                                       0.78451361047755726382};
};

template <class Model>
using Yoshida6 = FixedStep<Model, Composition<Yoshida6Weights>>;

}  // namespace chaosweep::kernel
