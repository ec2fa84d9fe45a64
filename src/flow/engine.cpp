#include "flow/engine.hpp"

#include "flow/compiler.hpp"
#include "flow/kernel_flow.hpp"
#include "flow/odeint/odeint_flow.hpp"

namespace chaosweep {

std::unique_ptr<Flow> Engine::build(const System& system, const Settings& settings) {
  if (is_odeint(settings.method)) {
    return std::make_unique<OdeintFlow>(system, settings);
  }
  return std::make_unique<KernelFlow>(system, resolve(settings, system));
}

void Engine::compile(Flow& flow, std::int64_t orbits) const {
  if (interpret) {
    return;
  }
  try {
    if (auto* simd = dynamic_cast<KernelFlow*>(&flow)) {
      simd->compile(*isa, simd->shape_for(*isa, orbits), stop);
    } else {
      dynamic_cast<OdeintFlow&>(flow).compile(stop);
    }
  } catch (const NoNativeKernels& error) {
    warn(std::string(error.what()) + ". Until then the equations are interpreted: " +
         (is_odeint(flow.settings().method)
              ? "that is slower, and with an odeint method it changes the rounding"
              : "the results are the same, but take about 70 times as long"));
  }
}

std::unique_ptr<Flow> Engine::make(const System& system, const Settings& settings,
                                   std::int64_t orbits) const {
  std::unique_ptr<Flow> flow = build(system, settings);
  compile(*flow, orbits);
  return flow;
}

std::string Engine::source(const Flow& flow, std::int64_t orbits) const {
  const auto* simd = dynamic_cast<const KernelFlow*>(&flow);
  return simd != nullptr ? simd->source(simd->shape_for(*isa, orbits))
                         : dynamic_cast<const OdeintFlow&>(flow).source();
}

}  // namespace chaosweep
