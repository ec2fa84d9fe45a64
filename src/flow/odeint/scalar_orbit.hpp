// One orbit's leg, stepped by Odeint. Steps end at each stop and each root.
#pragma once

#include "flow/odeint/steppers.hpp"

namespace chaosweep {

/// A system's formulas, as a scalar orbit needs them.
struct ScalarModel {
  explicit ScalarModel(const System& source);

  const System& system;
  Formula rates;
  Formula events;  ///< The event functions, and then their time derivatives.
  Formula settle;
  /// If set, these stand for `rates`. They find their constants after the parameters.
  std::function<void(const double* variables, double time, const double* constants, double* out)>
      compiled_rates;
};

/// Works on the call's first orbit, in the number type T.
template <class T>
void advance_scalar(const ScalarModel& model, const Settings& settings, kernel::Call& call,
                    std::size_t constants);

}  // namespace chaosweep
