#include "cli/slurm.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include <unistd.h>

#include "backends/native/process.hpp"
#include "cli/console.hpp"
#include "input/text.hpp"

namespace chaosweep::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view digits = "0123456789";

std::string replace_each(std::string_view text, char letter, std::string_view with) {
  std::string result;
  for (const char c : text) {
    c == letter ? result += with : result += c;
  }
  return result;
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  return !word.empty() && word.find_first_not_of(plain) == std::string::npos
             ? word
             : "'" + replace_each(word, '\'', R"('\'')") + "'";
}

/// The beginning of a program's output, for an error message.
std::string said(const Finished& finished) {
  constexpr std::size_t shown = 2000;
  return std::string(trim(finished.output).substr(0, shown));
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  return join(quoted, " ");
}

std::string log_option(const fs::path& folder, const std::string& name, bool array) {
  // Slurm expands % in the name, unless it holds a backslash. Then it expands nothing, and the
  // tasks share one log.
  const std::string path = folder / name;
  if (path.find('\\') != std::string::npos) {
    return "--output=" + replace_each(path, '\\', R"(\\)") + ".log";
  }
  return "--output=" + replace_each(path, '%', "%%") + (array ? "-%a.log" : ".log");
}

std::string submit_batch(const std::vector<std::string>& command) {
  const std::optional<Finished> finished = run_program(command, true);
  if (!finished) {
    throw RunError(
        "sbatch cannot be started: `submit` needs Slurm. With another scheduler, run the shards "
        "with `run --shard I/N`, and then `merge`");
  }
  if (finished->status != 0) {
    throw RunError("sbatch failed:\n" + said(*finished));
  }
  std::string id;
  for (const std::string_view line : split(trim(finished->output), '\n')) {
    // "ID", or "ID;CLUSTER". Sites add notes of their own, and wrap sbatch in scripts.
    constexpr std::string_view wordy = "Submitted batch job ";
    std::string_view first = trim(line.substr(0, line.find(';')));
    first.remove_prefix(first.starts_with(wordy) ? wordy.size() : 0);
    if (!first.empty() && first.find_first_not_of(digits) == std::string::npos) {
      id = first;
    } else if (!trim(line).empty()) {
      warn(excerpt(line));
    }
  }
  if (id.empty()) {
    throw RunError("sbatch gave no job id");
  }
  return id;
}

std::vector<QueuedTask> queued_tasks(const fs::path& folder, const std::string& cluster) {
  if (std::error_code ignored; !fs::exists(folder, ignored)) {
    return {};
  }
  // Without --all it leaves out hidden partitions, and each SQUEUE_ variable is a filter.
  std::vector<std::string> command{"squeue",
                                   "--all",
                                   "--noheader",
                                   "--array",
                                   "--user=" + std::to_string(getuid()),
                                   "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED",
                                   "--format=%F %K %o"};
  if (!cluster.empty()) {
    command.push_back("--clusters=" + cluster);
  }
  const std::optional<Finished> finished = run_program(command, true, {"SQUEUE_"});
  if (finished && finished->status != 0) {
    throw RunError(
        "squeue failed, so shards that are still in the queue could be submitted twice; try "
        "again:\n" +
        said(*finished));
  }
  std::istringstream lines(finished ? finished->output : "");
  std::vector<QueuedTask> tasks;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    QueuedTask queued{"", -1, {}};
    std::string task;
    std::string script;
    std::getline(words >> queued.job >> task >> std::ws, script);
    std::from_chars(task.data(), task.data() + task.size(), queued.task);
    queued.script = script;
    if (queued.script.parent_path() == folder) {
      tasks.push_back(std::move(queued));
    }
  }
  return tasks;
}

void requeue_this_task() {
  // The last task of an array has the array's own id, which would requeue all of them.
  const std::string task = environment_value("SLURM_ARRAY_TASK_ID");
  const std::string id = task.empty() ? environment_value("SLURM_JOB_ID")
                                      : environment_value("SLURM_ARRAY_JOB_ID") + "_" + task;
  if (id.empty()) {
    warn("this is not a Slurm job, so it cannot be requeued");
    return;
  }
  const std::optional<Finished> finished = run_program({"scontrol", "requeue", id}, true);
  // Slurm may signal the task before scontrol has its answer.
  constexpr int ended_by_signal = 128;
  if (!finished || (finished->status != 0 && finished->status < ended_by_signal)) {
    warn("the task could not be requeued, so submit it again: " +
         (finished ? said(*finished) : "scontrol cannot be started"));
  }
}

}  // namespace chaosweep::cli
