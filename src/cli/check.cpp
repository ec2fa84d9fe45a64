#include <fmt/format.h>

#include "cli/console.hpp"
#include "flow/cache.hpp"
#include "input/text.hpp"
#include "job/tiling.hpp"
#include "sweep/estimate.hpp"

namespace chaosweep::cli {
namespace {

/// An orbit that is interrupted starts again.
constexpr double long_orbit_seconds = 60;

struct Arguments {
  JobArguments job;
  MachineArguments machine;
  bool show_kernel = false;
};

/// Compiles, or only prints, the job's kernels for an instruction set.
void each_kernel(const Job& job, const Isa& isa, bool print) {
  for (const Job::Part& part : job.parts) {
    const std::unique_ptr<Flow> flow = Engine::build(*part.analysis->system, job.settings);
    const std::string source =
        Engine{.isa = &isa}.source(*flow, orbits_in_flight(*part.analysis, job.layout.tile_size));
    if (print) {
      fmt::print("// [{}], for {}\n{}\n", part.name, isa.name, source);
    } else {
      store_kernel(source, is_odeint(job.settings.method) ? choose_isa("scalar") : isa);
    }
  }
}

void report(const Job& job, const Sweep& sweep, const std::string& isas, int threads) {
  std::vector<std::string> axes;
  for (const Extent& extent : job.layout.dimensions) {
    axes.push_back(fmt::format("{} ({})", extent.name, extent.size));
  }
  fmt::print("The job is valid.\nstates     {}\npoints     {}{}, in {} tiles\n",
             join(job.problem->model.states), job.layout.points(),
             axes.empty() ? "" : ": " + join(axes, " by "), job.layout.tiles());
  for (std::size_t part = 0; part < job.parts.size(); ++part) {
    const Settings& settings = sweep.solver(part).flow.settings();
    fmt::print("analysis   [{}] by {}{}, {}\n", job.parts[part].name, name_of(settings.method),
               settings.method == Method::taylor ? fmt::format(" of order {}", settings.order) : "",
               has_fixed_step(settings.method) ? fmt::format("step {}", settings.step)
                                               : fmt::format("tolerance {}", settings.tolerance));
  }
  const Cost cost = estimate_cost(job, sweep, threads);
  const double seconds = cost.point_seconds * static_cast<double>(job.layout.points());
  const std::int64_t busy = std::min<std::int64_t>(threads, job.layout.tiles());
  fmt::print(
      "kernels    {}\nEstimates, from a short trial:\ntime       {} on {} thread{}\nmemory     {}\n"
      "disk       {} for the result, and as much again while it runs\n",
      isas, format_seconds(seconds / static_cast<double>(busy)), threads, threads == 1 ? "" : "s",
      format_bytes(cost.memory_bytes), format_bytes(cost.result_bytes));
  if (cost.orbit_seconds > long_orbit_seconds) {
    warn("a single orbit would take " + format_seconds(cost.orbit_seconds) +
         ", over a minute; a run that is stopped starts its unfinished orbits again");
  }
}

int check(Arguments arguments) {
  Job job = arguments.job.load();
  const int threads = arguments.machine.thread_count();
  std::vector<const Isa*> isas;
  for (const Isa& isa : known_isas()) {
    if (arguments.machine.isa == "all" || &isa == &choose_isa(arguments.machine.isa, false)) {
      isas.push_back(&isa);
    }
  }
  if (arguments.machine.isa == "all" || !isas[0]->runs_here) {
    arguments.machine.isa.clear();
  }
  const Engine engine = arguments.machine.engine();
  std::vector<std::string> names;
  for (const Isa* isa : isas) {
    names.push_back(isa->name);
    if (arguments.show_kernel || isa != engine.isa) {
      each_kernel(job, *isa, arguments.show_kernel);
    }
  }
  if (!arguments.show_kernel) {
    Monitor monitor;
    report(job, Sweep(job, engine, monitor), join(names), threads);
  }
  return done;
}

}  // namespace

Command check_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"check", "Validate a job, compile its kernels, and estimate time, memory and disk",
          joined({arguments->job.declare(),
                  arguments->machine.declare(),
                  {{"--show-kernel", "", "Print the generated source instead",
                    &arguments->show_kernel}}}),
          [arguments] { return check(*arguments); },
          "--isa all compiles for every instruction set, so that nodes with other CPUs need no "
          "compiler."};
}

}  // namespace chaosweep::cli
