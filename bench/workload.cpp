#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <fmt/ranges.h>

#include "backends/odeint/odeint.hpp"

namespace chaosweep::bench {
namespace {

constexpr int probe_count = 512;
constexpr double transient = 20;
/// Exit times are compared only up to this time. Later ones are too sensitive for any integrator.
constexpr double exit_horizon = 10;

struct Definition {
  std::string name;
  std::string job;
  double length;
};

const std::vector<Definition>& definitions() {
  const std::string pendulum =
      "model.name = 'forced-pendulum'\nsweep.F_d = { from = 1.0, to = 1.5, points = 512 }\n";
  static const std::vector<Definition> all{
      {"pendulum", pendulum + "[trajectory]", 200},
      {"duffing",
       "model.name = 'duffing'\nsweep.gamma = { from = 0.2, to = 0.5, points = 512 }\n[trajectory]",
       200},
      {"lorenz", "model.name = 'lorenz'\n[trajectory]", 200},
      {"spherical",
       "model.name = 'spherical-pendulum'\nparameters = { theta0 = 1, phi_dot0 = 2 }\n[trajectory]",
       100},
      {"lyapunov", pendulum + "[lyapunov]", 50},
      {"flips",
       "model.name = 'double-pendulum'\nsweep.theta1 = { from = -3, to = 3, points = 32 }\n"
       "sweep.theta2 = { from = -3, to = 3, points = 32 }\n"
       "escape.when = ['theta1 > pi', 'theta1 < -pi', 'theta2 > pi', 'theta2 < -pi']",
       100}};
  return all;
}

Orbits advance(const Flow& flow, const std::vector<InitialCondition>& starts, Segment segment,
               Monitor& monitor) {
  Orbits orbits;
  for (const InitialCondition& initial : starts) {
    flow.launch(orbits, initial, Limits(flow.settings()), 0);
  }
  segment.unit = flow.system().driven ? TimeUnit::periods : TimeUnit::time;
  segment.watch = Watch::exits;
  orbits.plan(segment);
  flow.run(orbits, monitor);
  return orbits;
}

}  // namespace

Workload::Workload(std::string label, const std::string& job, double timed_length)
    : name(std::move(label)), length(timed_length), job_(parse_job(job, name)) {
  for (std::int64_t point = 0; point < job_.problem->grid.size(); ++point) {
    starts_.push_back(job_.problem->initial_condition(point));
  }
  probes_ = starts_;
  if (!has_exits()) {
    // A sweep gives one probe on each orbit. A single orbit gives many probes along its length.
    Monitor monitor;
    const int stops = starts_.size() == 1 ? probe_count : 1;
    const Orbits orbits = advance(*reference_flow(System(*job_.problem), 1e-9), starts_,
                                  {.from = transient, .spacing = 0.37, .stops = stops}, monitor);
    probes_.resize(probe_count, starts_[0]);
    for (int i = 0; i < probe_count; ++i) {
      std::copy_n(orbits.sample(i / stops, i % stops).variables(), probes_[i].state.size(),
                  probes_[i].state.begin());
    }
    starts_ = stops > 1 ? probes_ : starts_;
  }
  answers_ = outcomes(*reference_flow(has_exits() ? system() : System(*job_.problem), 1e-18));
}

void Workload::run(const Flow& flow, Monitor& monitor) const {
  advance(flow, starts_, {.from = length}, monitor);
}

std::vector<std::vector<double>> Workload::outcomes(const Flow& flow) const {
  Monitor monitor;
  const Orbits orbits = advance(flow, probes_, {.from = has_exits() ? exit_horizon : 1}, monitor);
  std::vector<std::vector<double>> results;
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    const Sample end = orbits.sample(i, 0);
    results.push_back(
        has_exits() ? std::vector{end.time()}
                    : std::vector(end.variables(), end.variables() + probes_[i].state.size()));
    for (std::size_t a = 0; !has_exits() && a < system().angles.size(); ++a) {
      results[i][system().angles[a]] +=
          2 * std::numbers::pi * end.variables()[flow.system().states() + a];
    }
    results[i][0] = orbits.status(i) == Status::ok ? results[i][0] : HUGE_VAL;
  }
  return results;
}

double Workload::error(const std::vector<std::vector<double>>& results) const {
  double worst = 0;
  for (std::size_t i = 0; i < answers_.size(); ++i) {
    for (std::size_t state = 0; state < answers_[i].size(); ++state) {
      const double miss = std::abs(results[i][state] - answers_[i][state]);
      worst = std::max(worst, std::isnan(miss) ? HUGE_VAL : miss);
    }
  }
  return worst;
}

const std::vector<std::string>& workload_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    std::ranges::transform(definitions(), std::back_inserter(all), &Definition::name);
    return all;
  }();
  return names;
}

const Workload& workload(const std::string& name) {
  static std::map<std::string, Workload> built;
  const Definition& definition = *std::ranges::find(definitions(), name, &Definition::name);
  return built.try_emplace(name, name, definition.job, definition.length).first->second;
}

std::string export_workload(const Workload& workload) {
  const auto states = [](const std::vector<InitialCondition>& starts) {
    std::vector<std::vector<double>> all;
    std::ranges::transform(starts, std::back_inserter(all), &InitialCondition::state);
    return all;
  };
  std::vector<double> swept;
  for (const InitialCondition& initial : workload.starts()) {
    swept.push_back(initial.parameters[0]);
  }
  return fmt::format(
      R"({{"length": {}, "period": {}, "horizon": {}, "swept": {}, "starts": {}, "probes": {}, "answers": {}}})",
      workload.length, workload.starts()[0].clock.period(), exit_horizon, swept,
      states(workload.starts()), states(workload.probes()), workload.answers());
}

}  // namespace chaosweep::bench
