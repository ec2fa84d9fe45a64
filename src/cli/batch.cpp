#include "cli/batch.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/slurm.hpp"
#include "input/text.hpp"
#include "sweep/unfinished.hpp"

namespace chaosweep::cli {
namespace {

namespace fs = std::filesystem;

// Slurm reads #SBATCH lines by rules of its own, so they hold no path. The user's options override
// them.
constexpr std::string_view script_head = R"(#!/bin/sh
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --requeue
#SBATCH --open-mode=append
)";

// Slurm signals only the batch shell, so `exec` replaces the shell with the program.
// A task gets the login shell's environment, whose limits on threads are not meant for it. Not
// every site confines a task to its cores, so they are counted by SLURM_CPUS_ON_NODE.
constexpr std::string_view array_body = R"(#SBATCH --job-name=chaosweep-{name}
#SBATCH --signal=B:USR1@60
unset OMP_NUM_THREADS
export SLURM_CPUS_PER_TASK="$SLURM_CPUS_ON_NODE"
export CHAOSWEEP_CACHE={folder}
exec {command} \
  --shard "$SLURM_ARRAY_TASK_ID/{shards}"
)";

}  // namespace

Submission::Submission(const fs::path& result, const Settings& settings, SbatchOptions options)
    : result_(fs::canonical(fs::absolute(result).parent_path()) / result.filename()),
      program_(fs::read_symlink("/proc/self/exe")),
      settings_(settings),
      options_(std::move(options)) {}

BatchJob Submission::array(const std::string& name, std::vector<int> tasks,
                           bool only_prepare) const {
  std::vector<std::string> words{program_, "run", frozen_job(), "-o", result_, "--requeue"};
  if (only_prepare) {
    words.emplace_back("--prepare");
  }
  if (settings_.force) {
    words.emplace_back("--force");
  }
  if (settings_.on_gpu) {
    words.emplace_back("--device=cuda");
  }
  const std::string body =
      (settings_.on_gpu && !options_.asks_for_gpus() ? "#SBATCH --gres=gpu:1\n" : "") +
      fmt::format(array_body, fmt::arg("name", name), fmt::arg("folder", shell_line({folder()})),
                  fmt::arg("command", shell_line(words)), fmt::arg("shards", settings_.shards));
  return {name, folder() / fmt::format("{}-of-{}.sh", name, settings_.shards),
          std::string(script_head) + body, std::move(tasks)};
}

BatchJob Submission::merge() const {
  return {"merge",
          folder() / "merge.sh",
          fmt::format("{}exec {}\n", script_head, shell_line({program_, "merge", result_})),
          {}};
}

std::vector<std::string> Submission::command(const BatchJob& job,
                                             const std::vector<std::string>& after) const {
  const bool is_array = !job.tasks.empty();
  // If an option is given twice sbatch takes the later, so the user's come after this default.
  std::vector<std::string> words{"sbatch", log_option(folder(), job.name, is_array)};
  std::ranges::copy(is_array ? options_.for_shards() : options_.for_merge(),
                    std::back_inserter(words));
  words.emplace_back("--parsable");
  std::vector<std::string> conditions;
  if (!after.empty()) {
    // After one failed task, `afterok` would wait for ever.
    conditions.push_back("afterany:" + join(after, ":"));
  }
  if (is_array) {
    words.push_back(
        "--array=" + array_list(job.tasks) +
        (settings_.at_once < settings_.shards ? fmt::format("%{}", settings_.at_once) : ""));
  } else {
    // Merges of one result share a job name, so `singleton` runs them one at a time, and the disk
    // holds only one copy.
    const auto tag = static_cast<std::uint32_t>(fs::hash_value(result_));
    words.insert(words.end(),
                 {fmt::format("--job-name=chaosweep-merge-{:08x}", tag), "--cpus-per-task=1"});
    conditions.emplace_back("singleton");
  }
  if (!conditions.empty()) {
    words.push_back("--dependency=" + join(conditions, ","));
  }
  words.push_back(job.path);
  return words;
}

}  // namespace chaosweep::cli
