#include "flow/lowered_system.hpp"

#include "codegen/pulses.hpp"
#include "expression/derivative.hpp"
#include "model/switches.hpp"
#include "model/troughs.hpp"

namespace chaosweep {

LoweredSystem::LoweredSystem(System source, const Settings& wanted)
    : settings(resolve(wanted, source)), system(std::move(source)) {
  const Method& method = settings.method;
  if (!method.fixed_step) {
    system = with_switches(std::move(system), method.uses_series);
    system = with_depths(std::move(system));
    system.forcing_tests = forcing_tests(system);
    system.longest_step = longest_step(system);
  }
  if (!method.in_kernel()) {
    for (const Event& event : system.events) {
      guard_rates.push_back(time_derivative(event.guard, system.rates));
    }
    for (int i = 0; i < std::ssize(system.parameters); ++i) {
      constants.push_back(system.graph().leaf(Op::parameter, i));
    }
  }
  if (method.family == Method::Family::reference) {
    system.avoid_overflow();
    return;
  }
  program = lower(system, method.uses_series ? settings.order : 0);
  if (method.in_kernel() && !method.fixed_step) {
    LoweredSystem other = *this;
    other.settings.method = method.uses_series ? method_named("dop853") : method;
    other.system.avoid_overflow();
    if (method.uses_series || other.system.functions() != system.functions()) {
      other.program = lower(other.system, 0, program.constants);
      program.constants = other.constants = other.program.constants;
      fallback = std::make_shared<const LoweredSystem>(std::move(other));
    }
  }
  constants.insert(constants.end(), program.constants.begin(), program.constants.end());
}

}  // namespace chaosweep
