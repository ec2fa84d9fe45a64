// Odeint's steppers behind one interface.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "flow/settings.hpp"

namespace chaosweep {

template <class T>
using ScalarSystem = std::function<void(const std::vector<T>& x, std::vector<T>& rates, T time)>;

template <class T>
class ScalarStepper {
 public:
  virtual ~ScalarStepper() = default;

  /// Takes the step if it is accurate enough. Either way `step` becomes the one to try next.
  virtual bool try_step(const ScalarSystem<T>& system, std::vector<T>& x, T time, T& step) = 0;
  /// Covers a part of a step that has been accepted.
  virtual void cover(const ScalarSystem<T>& system, std::vector<T>& x, T time, T length) = 0;
  /// To be called when the state or the equations have changed between steps.
  virtual void forget() = 0;
};

/// The `odeint-*` method of the settings.
std::unique_ptr<ScalarStepper<double>> make_stepper(const Settings& settings, double);

/// The reference, whatever the method of the settings.
std::unique_ptr<ScalarStepper<long double>> make_stepper(const Settings& settings, long double);

}  // namespace chaosweep
