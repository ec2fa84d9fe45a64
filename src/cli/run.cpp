#include "sweep/run.hpp"

#include <charconv>

#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "input/text.hpp"

namespace chaosweep::cli {
namespace {

using Outcome = RunReport::Outcome;

struct Arguments {
  JobArguments job;
  MachineArguments machine;
  std::string output;
  std::string shard;
  bool plot = false;
  bool force = false;
  bool quiet = false;
};

Shard parse_shard(const std::string& text) {
  Shard shard;
  const std::vector<std::string_view> parts = split(text, '/');
  const auto read = [](std::string_view part, int& number) {
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
    return error == std::errc() && end == part.data() + part.size();
  };
  if (!text.empty() &&
      !(parts.size() == 2 && read(parts[0], shard.index) && read(parts[1], shard.count) &&
        shard.index >= 0 && shard.index < shard.count)) {
    throw InputError("--shard takes I/N with I from 0 to N - 1, such as 0/4, not " + quote(text));
  }
  return shard;
}

std::string summary(const RunReport& report, const RunOptions& options, const Progress& progress,
                    double seconds) {
  const std::string name = options.result.string();
  const std::string resumed =
      progress.resumed > 0 ? fmt::format(", {} of them resumed", progress.resumed.load()) : "";
  const std::string work =
      fmt::format("{} point{}{} in {} ({} thread{}, {})", progress.total.load(),
                  progress.total == 1 ? "" : "s", resumed, format_seconds(seconds), options.threads,
                  options.threads == 1 ? "" : "s", options.engine.isa->name);
  switch (report.outcome) {
    case Outcome::already_complete:
      return name + " already holds this job's complete result";
    case Outcome::complete:
      return "wrote " + name + ": " + work;
    case Outcome::shard_done:
      return fmt::format("shard {}/{} is done: {}; `chaosweep merge` joins the shards",
                         options.shard.index, options.shard.count, work);
    default:
      return fmt::format("stopped with {} of {} points kept; the same command goes on from there",
                         progress.resumed + progress.done, progress.total.load());
  }
}

int run(const Arguments& arguments) {
  Monitor& monitor = stoppable();
  const RunOptions options{.result = arguments.job.output(arguments.output),
                           .threads = arguments.machine.thread_count(),
                           .engine = arguments.machine.engine(),
                           .shard = parse_shard(arguments.shard),
                           .force = arguments.force};
  Job job = arguments.job.load();
  Progress progress;
  std::optional<ProgressDisplay> display;
  if (!arguments.quiet) {
    display.emplace(progress);
  }
  const auto began = std::chrono::steady_clock::now();
  const RunReport report = run_job(job, options, monitor, progress);
  display.reset();
  if (!arguments.quiet || report.outcome == Outcome::stopped) {
    say(summary(report, options, progress,
                std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()));
  }
  warn_of_failures(report.counts);
  if (report.outcome == Outcome::stopped) {
    return incomplete;
  }
  if (!arguments.plot || options.shard.count > 0) {
    return done;
  }
  const std::string result = options.result.string();
  return plot(arguments.quiet ? std::vector<std::string>{"--quiet", "--", result}
                              : std::vector<std::string>{"--", result});
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"run", "Run a job, or resume it",
          joined({arguments->job.declare(),
                  {{"-o,--output", "OUT.h5", "The result (default: the job's stem, in this folder)",
                    &arguments->output}},
                  arguments->machine.declare(),
                  {{"--shard", "I/N", "Compute part I of N, from 0, and leave the merge to `merge`",
                    &arguments->shard},
                   {"--plot", "", "Draw the result's figure beside it", &arguments->plot},
                   {"--force", "", "Replace an existing result, or another job's unfinished work",
                    &arguments->force},
                   {"-q,--quiet", "", "Print only warnings and errors", &arguments->quiet}}}),
          [arguments] { return run(*arguments); },
          "A job is a TOML file with a model, the axes to sweep, and one or more analyses:\n" +
              describe_tables()};
}

}  // namespace chaosweep::cli
