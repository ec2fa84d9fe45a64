// Runs a job and writes its result. Finished work goes to a journal, so that a run can be resumed.
#pragma once

#include "backends/engine.hpp"
#include "sweep/destination.hpp"
#include "sweep/merge.hpp"
#include "sweep/process_group.hpp"

namespace chaosweep {

struct RunOptions {
  std::filesystem::path result;
  int threads = 1;
  Engine engine = {};
  Shard shard = {};
  bool force = false;
  bool only_prepare = false;  ///< Runs the shard's preparation tasks, and no tile.
  /// Every member calls `run_job`, and only the leader's report is complete.
  ProcessGroup* group = nullptr;
};

struct RunReport {
  enum class Outcome : std::uint8_t { already_complete, complete, shard_done, stopped, prepared };

  Outcome outcome;
  std::vector<std::string> warnings = {};
};

RunReport run_job(CheckedJob& job, const RunOptions& options, Monitor& monitor, Progress& progress);

}  // namespace chaosweep
