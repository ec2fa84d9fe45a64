// The reference for stiff orbits: Radau IIA collocation of five stages and order 9 (Hairer and
// Wanner, Solving Ordinary Differential Equations II, IV.5), with its Jacobian from differences and
// its error from step doubling. It shares nothing with the kernel's implicit method.
#pragma once

#include <memory>

#include "backends/odeint/steppers.hpp"

namespace chaosweep {

template <class T>
std::unique_ptr<ScalarStepper<T>> make_radau(double tolerance);

}  // namespace chaosweep
