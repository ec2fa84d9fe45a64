// One orbit's segment, stepped by Odeint. Steps end at each stop and each root.
#pragma once

#include "backends/odeint/steppers.hpp"
#include "flow/lowered_system.hpp"

namespace chaosweep {

/// A system's formulas, as a scalar orbit needs them.
struct ScalarModel {
  using CompiledRates = void (*)(const double* variables, double time, const double* constants,
                                 double* out);

  explicit ScalarModel(const LoweredSystem& source);

  const LoweredSystem& lowered;
  Formula rates;  ///< Of the states, and then of the guards.
  Formula guard_rates;
  Formula events;      ///< The guards, and then their time derivatives.
  Formula sizes;       ///< `System::rate_sizes`, `guard_sizes`, and those of the guards' rates.
  Formula term_sizes;  ///< The magnitudes of all rates.
  Formula scales;      ///< The least scale of each state; 0 if it has none.
  Formula forcing_tests;
  Formula longest_step;
  Formula measured;
  std::vector<AssignmentFormula> assignments;  ///< Of each event.
  AssignmentFormula post_step;
  CompiledRates compiled_rates = nullptr;  ///< If set, these stand for `rates`.
};

/// Works on the call's first unfinished orbit, in the number type T.
template <class T>
void advance_scalar(const ScalarModel& model, kernel::Call& call);

}  // namespace chaosweep
