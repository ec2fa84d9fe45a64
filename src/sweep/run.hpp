// A job to its result file, by way of a journal, so that a second run resumes the first.
#pragma once

#include "flow/engine.hpp"
#include "sweep/merge.hpp"

namespace chaosweep {

/// Takes every `count`th tile, beginning with number `index`.
struct Shard {
  int index = 0;
  int count = 0;  ///< 0 for a whole run, which also merges.

  bool takes(std::int64_t tile) const { return count == 0 || tile % count == index; }
};

/// Where a run stands. Another thread may watch it.
struct Progress {
  enum class Stage : std::uint8_t { starting, compiling, preparing, computing, merging };

  std::atomic<Stage> stage = Stage::starting;
  std::atomic<std::int64_t> total = 0;    ///< Points that are this run's to do.
  std::atomic<std::int64_t> resumed = 0;  ///< Those of them found in journals.
  std::atomic<std::int64_t> done = 0;     ///< Those computed since.
};

struct RunOptions {
  std::filesystem::path result;
  int threads = 1;
  Engine engine = {};
  Shard shard = {};
  bool force = false;
};

struct RunReport {
  enum class Outcome : std::uint8_t { already_complete, complete, shard_done, stopped };

  Outcome outcome;
  StatusCounts counts = {};
};

RunReport run_job(Job& job, const RunOptions& options, Monitor& monitor, Progress& progress);

/// Whether the file holds the complete result of the job with this text.
bool holds_result(const std::filesystem::path& result, const std::string& job);

/// Refuses a path at which no file can be written.
void check_destination(const std::filesystem::path& path);

}  // namespace chaosweep
