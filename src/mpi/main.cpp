// `chaosweep run` across MPI ranks. Only the leader prints, and gives the exit status.
#include <iostream>

#include <fmt/format.h>

#include "backends/native/process.hpp"
#include "cli/affinity.hpp"
#include "cli/console.hpp"
#include "mpi/ranks.hpp"
#include "sweep/threads.hpp"

namespace chaosweep::mpi {
namespace {

/// Open MPI binds each rank to one core or socket unless it is told not to. Slurm binds as asked.
void warn_of_idle_cores(const CoreShare& cores) {
  if (cores.in_use < cores.offered && environment_value("SLURM_STEP_ID").empty()) {
    cli::warn(
        fmt::format("the ranks are bound to {} of this node's {} cores; to use them all, "
                    "give mpirun `--bind-to none`",
                    cores.in_use, cores.offered));
  }
  if (const std::string cause = why_cores_idle(); cores.threads < cores.share && !cause.empty()) {
    cli::warn(cause);
  }
}

int lead_or_follow(Ranks& ranks, const std::vector<std::string>& words) {
  const CoreShare cores = share_cores();
  cli::Command command = cli::run_command(ranks, cores.threads);
  const auto dispatch = [&] { return cli::dispatch("chaosweep-mpi", {command}, words); };
  if (ranks.leads()) {
    command.run = [&cores, run = command.run] {
      warn_of_idle_cores(cores);
      return run();
    };
    return cli::report_errors(dispatch);
  }
  // Silence the help on the other ranks. Their errors reach the leader, which prints them.
  std::cout.setstate(std::ios::failbit);
  std::cerr.setstate(std::ios::failbit);
  try {
    dispatch();
  } catch (const std::runtime_error&) {
    return cli::done;
  } catch (const Cancelled&) {
    return cli::done;
  }
  return cli::done;
}

}  // namespace
}  // namespace chaosweep::mpi

int main(int count, char** arguments) {
  using namespace chaosweep;
  cli::restore_affinity();
  cli::stoppable();
  mpi::Ranks ranks(count, arguments);
  return mpi::lead_or_follow(ranks, {arguments + 1, arguments + count});
}
