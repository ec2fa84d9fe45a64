#include "flow/lowered_system.hpp"

#include "expression/derivative.hpp"
#include "model/switches.hpp"

namespace chaosweep {

LoweredSystem::LoweredSystem(System source, const Settings& wanted)
    : settings(resolve(wanted, source)), system(std::move(source)) {
  const Method& method = settings.method;
  if (!method.fixed_step) {
    system = with_switches(std::move(system), method.uses_series);
  }
  if (!method.in_kernel()) {
    for (const Event& event : system.events) {
      guard_rates.push_back(time_derivative(event.guard, system.rates));
    }
    for (int i = 0; i < std::ssize(system.parameters); ++i) {
      constants.push_back(system.graph().leaf(Op::parameter, i));
    }
  }
  if (method.family != Method::Family::reference) {
    program = lower(system, method.uses_series ? settings.order : 0);
  }
  constants.insert(constants.end(), program.constants.begin(), program.constants.end());
}

}  // namespace chaosweep
