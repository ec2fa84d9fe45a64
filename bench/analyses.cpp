// Whole runs, from the job to the result file.
#include <filesystem>
#include <numeric>

#include <fmt/format.h>

#include "backends/native/compiler.hpp"
#include "storage/result_reader.hpp"
#include "suites.hpp"
#include "sweep/run.hpp"
#include "sweep/sweep.hpp"

namespace chaosweep::bench {
namespace {

std::string diagram(int points) {
  return fmt::format(
      "model.name = 'forced-pendulum'\nsweep.F_d = {{ from = 0.9, to = 1.5, points = {} "
      "}}\n[bifurcation]",
      points);
}

std::string pendulum_map(double drive, int side, const std::string& analysis) {
  return fmt::format(
      "model.name = 'forced-pendulum'\nparameters.F_d = {0}\nsweep.phi = {{ from = '-pi', to = "
      "'pi', points = {1}, "
      "endpoint = false }}\nsweep.phi_dot = {{ from = -3, to = 3, points = {1} }}\n{2}",
      drive, side, analysis);
}

void measure(benchmark::State& state, const std::string& text, int threads) {
  const ScratchFolder folder(std::filesystem::temp_directory_path());
  const RunOptions options{
      .result = folder.path() / "result.h5", .threads = threads, .force = true};
  CheckedJob job = parse_job(text, "");
  Monitor monitor;
  const Sweep compiled_beforehand(job, options.engine, monitor);
  std::chrono::duration<double> wall{};
  for ([[maybe_unused]] const auto iteration : state) {
    Progress progress;
    const auto began = std::chrono::steady_clock::now();
    if (!run_job(job, options, monitor, progress).warnings.empty()) {
      state.SkipWithError("some points failed");
    }
    wall += std::chrono::steady_clock::now() - began;
  }
  const auto points = static_cast<double>(job.layout.points());
  report_cost(state, points);
  state.counters["kernel_seconds"] = {static_cast<double>(monitor.nanoseconds) * 1e-9 / threads,
                                      benchmark::Counter::kAvgIterations};
  state.counters["overhead"] =
      wall.count() * threads / (static_cast<double>(monitor.nanoseconds) * 1e-9);
  state.counters["useful"] =
      static_cast<double>(monitor.useful_steps) / static_cast<double>(monitor.lane_steps);
  if (job.analyses[0].name == "basins") {
    const std::vector<double> times = ResultReader(options.result).read_all("capture_time");
    state.counters["capture_periods"] = std::accumulate(times.begin(), times.end(), 0.0) / points /
                                        job.problem->initial_condition(0).clock.period();
    // The mean periods integrated for a point, including steps after capture and in the survey.
    Monitor one_period;
    Orbits orbits =
        compiled_beforehand.integrator(0).launch(std::array{job.problem->initial_condition(0)});
    orbits.plan({.from = 1000, .unit = TimeUnit::periods});
    compiled_beforehand.integrator(0).flow.run(orbits, one_period);
    state.counters["periods"] = {static_cast<double>(monitor.useful_steps) / points /
                                     (static_cast<double>(one_period.useful_steps) / 1000),
                                 benchmark::Counter::kAvgIterations};
  }
}

void add_run(const std::string& name, const std::string& job, int threads) {
  add(fmt::format("run/{}/{}", name, threads), [=](benchmark::State& state) {
    measure(state, job, threads);
  })->UseRealTime();
}

}  // namespace

void add_analyses() {
  add_run("diagram", diagram(16384), 1);
  add_run("diagram", diagram(16384), 2);
  add_run("long-diagram", diagram(81920), 1);
  for (const int threads : {1, 2}) {
    add_run("winding-map", diagram(16384) + "\nkeep = 0\nmax_period = 0", threads);
  }
  add_run("basins", pendulum_map(1.35, 1024, "[basins]"), 1);
  add_run("divergence", pendulum_map(1.15, 256, "[divergence]"), 2);
  add_run("lyapunov", pendulum_map(1.15, 48, "[lyapunov]"), 2);
  add_run("flips",
          "model.name = 'double-pendulum'\nsweep.theta1 = { from = -3, to = 3, points = 128 }\n"
          "sweep.theta2 = { from = -3, to = 3, points = 128 }\n"
          "escape.when = ['theta1 > pi', 'theta1 < -pi', 'theta2 > pi', 'theta2 < -pi']",
          2);
}

}  // namespace chaosweep::bench
