// A job to its result file, by way of a journal, so that a second run resumes the first.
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
  bool only_prepare = false;  ///< Computes the shard's pieces of what tiles share, and no tile.
  ProcessGroup* group =
      nullptr;  ///< Every member makes the same call, and the leader's report counts.
};

struct RunReport {
  enum class Outcome : std::uint8_t { already_complete, complete, shard_done, stopped, prepared };

  Outcome outcome;
  StatusCounts counts = {};
};

RunReport run_job(CheckedJob& job, const RunOptions& options, Monitor& monitor, Progress& progress);

}  // namespace chaosweep
