// One process of a run: it computes the preparation tasks and tiles that it is given, and appends
// them to its journal.
#pragma once

#include <mutex>

#include "storage/journal.hpp"
#include "sweep/process_group.hpp"
#include "sweep/progress.hpp"
#include "sweep/sweep.hpp"

namespace chaosweep {

/// Encodes a preparation task for a worker.
Bytes preparation_task(std::int64_t number);
/// Encodes a tile for a worker, with the checkpoints that the journals hold for it.
Bytes tile_task(const CheckedJob& job, std::int64_t tile, Journals& journals);

class Worker {
 public:
  Worker(const CheckedJob& job, const Sweep& sweep, JournalWriter& writer, Progress& progress)
      : job_(job), sweep_(sweep), writer_(writer), progress_(progress) {}

  // These throw Cancelled if they are stopped, once all that is finished is in the journal.
  void prepare(std::size_t analysis, const ProcessGroup::Tasks& tasks);
  void compute(const ProcessGroup::Tasks& tasks);

 private:
  struct Begun {
    std::vector<Checkpoints> checkpoints;
    std::int64_t rows = 0;  ///< Saved, over all analyses.
  };

  std::int64_t begin(const Bytes& task);

  const CheckedJob& job_;
  const Sweep& sweep_;
  JournalWriter& writer_;
  Progress& progress_;
  std::mutex mutex_;  ///< For the writer and for `begun_`.
  std::map<std::int64_t, Begun> begun_;
};

}  // namespace chaosweep
