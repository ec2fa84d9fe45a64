// The Slurm jobs into which `submit` divides a run, and the folder in which it keeps them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/sbatch_options.hpp"

namespace chaosweep::cli {

struct BatchJob {
  std::string name;
  std::filesystem::path path;
  std::string script;
  std::vector<int> tasks;  ///< None if it is not an array.
};

class Submission {
 public:
  struct Settings {
    int shards;
    int at_once;  ///< The most tasks of an array that run together.
    bool force;
    bool on_gpu;
  };

  Submission(const std::filesystem::path& result, const Settings& settings, SbatchOptions options);

  const std::filesystem::path& result() const { return result_; }
  /// Holds a copy of the job, the scripts and the logs, and is the tasks' kernel cache.
  std::filesystem::path folder() const { return result_.string() + ".slurm"; }
  std::filesystem::path frozen_job() const { return folder() / "job.toml"; }

  /// The array that runs the preparation tasks, before the shards.
  BatchJob survey(std::vector<int> tasks) const { return array("survey", std::move(tasks), true); }
  BatchJob shards(std::vector<int> tasks) const { return array("shard", std::move(tasks), false); }
  BatchJob merge() const;

  /// The command that submits a job, to start once the jobs in `after` have ended in any way.
  std::vector<std::string> command(const BatchJob& job,
                                   const std::vector<std::string>& after) const;

 private:
  BatchJob array(const std::string& name, std::vector<int> tasks, bool only_prepare) const;

  std::filesystem::path result_;
  std::filesystem::path program_;
  Settings settings_;
  SbatchOptions options_;
};

}  // namespace chaosweep::cli
