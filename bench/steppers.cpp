// Work-precision curves of our own methods, compiled as they are for a job.
#include <cmath>

#include <fmt/format.h>

#include "suites.hpp"
#include "workload.hpp"

namespace chaosweep::bench {
namespace {

void measure(benchmark::State& state, const std::string& name, Settings settings,
             const Engine& engine) {
  const Workload& work = workload(name);
  const std::unique_ptr<Flow> flow =
      engine.compile({work.system(), settings}, std::ssize(work.starts()));
  Monitor monitor;
  for ([[maybe_unused]] const auto iteration : state) {
    work.run(*flow, monitor);
  }
  const double units = static_cast<double>(work.starts().size()) * work.length;
  report_cost(state, units);
  state.counters["error"] = work.error(work.outcomes(*flow));
  state.counters["steps"] = {static_cast<double>(monitor.useful_steps) / units,
                             benchmark::Counter::kAvgIterations};
  state.counters["useful"] =
      static_cast<double>(monitor.useful_steps) / static_cast<double>(monitor.lane_steps);
}

void add_curve(const std::string& name, const std::string& code, Settings settings, int first,
               int last, const Engine& engine = {}) {
  for (int digits = first; digits <= last; ++digits) {
    settings.tolerance = std::pow(10.0, -digits);
    add(fmt::format("curve/{}/{}/1e-{}", name, code, digits),
        [=](benchmark::State& state) { measure(state, name, settings, engine); });
  }
}

}  // namespace

void add_steppers() {
  for (const std::string& name : workload_names()) {
    add_curve(name, "chaosweep", {}, 1, name == "flips" ? 16 : 14);
  }
  add_curve("pendulum", "dop853", {.method = method_named("dop853")}, 4, 13);
  add_curve("pendulum", "dopri5", {.method = method_named("dopri5")}, 4, 13);
  add_curve("pendulum", "single", {.single = true}, 1, 6);
  add_curve("pendulum", "interpreter", {}, 8, 10, {.interpret = true});
  for (const Isa& isa : known_isas()) {
    if (isa.runs_here) {
      add_curve("pendulum", isa.name, {}, 8, 10, {.isa = &isa});
    }
  }
}

}  // namespace chaosweep::bench
