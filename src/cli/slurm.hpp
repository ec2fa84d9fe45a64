// Slurm's commands, and text that is safe to give to them and to a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace chaosweep::cli {

/// Joins the words into a shell command line, quoted so that the shell splits and expands none.
std::string shell_line(const std::vector<std::string>& words);

/// The `--output` option for a log in this folder. Each task of an array gets its own log.
std::string log_option(const std::filesystem::path& folder, const std::string& name, bool array);

/// Runs a command line that begins with `sbatch --parsable`, and returns the job's id.
std::string submit_batch(const std::vector<std::string>& command);

/// A pending or running job of this user, or one task of an array.
struct QueuedTask {
  std::string job;
  int task;  ///< -1 outside an array.
  std::filesystem::path script;
};

/// The queued tasks whose script is in this folder. `cluster` is "" for the local one.
std::vector<QueuedTask> queued_tasks(const std::filesystem::path& folder,
                                     const std::string& cluster);

/// Puts the task that this process runs in back into the queue. Slurm then ends the process.
void requeue_this_task();

}  // namespace chaosweep::cli
