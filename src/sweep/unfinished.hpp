// What the journals of a run hold, and what is still missing.
#pragma once

#include "job/job.hpp"
#include "storage/journal.hpp"

namespace chaosweep {

/// The header for a journal of this job.
JournalHeader header_for(const CheckedJob& job);

/// The joined results of an analysis's preparation tasks, if the journals have them all.
std::optional<Bytes> read_preparation(const CheckedJob& job, std::size_t analysis,
                                      Journals& journals);

/// Gives an analysis each round of its preparation that the journals hold whole. Returns whether
/// that is all.
bool adopt_rounds(const CheckedJob& job, std::size_t analysis, Journals& journals);

/// The tasks of the present round that the journals lack.
std::vector<std::int64_t> missing_preparation_tasks(const CheckedJob& job, std::size_t analysis,
                                                    const Journals& journals);

/// How many points of an unfinished tile count as done, if its checkpoints hold `rows` rows over
/// all analyses. Always less than the whole tile.
std::int64_t points_worth(const CheckedJob& job, std::int64_t tile, std::int64_t rows);

struct RunStatus {
  /// For each shard that has tiles. An unfinished tile has at least one point left.
  std::vector<std::int64_t> points_left;
  std::int64_t points_done = 0;
  /// The time that the points done took, summed over threads.
  double seconds = 0;
};

/// The work done and left in the indexed journals, for this number of shards; 0 counts as 1.
RunStatus status_of(const CheckedJob& job, Journals& journals, int shards);

/// The shards that must run before a merge can succeed.
std::vector<int> missing_shards(const CheckedJob& job, Journals& journals, const RunStatus& status);

/// Rising numbers as `sbatch --array` takes them: "0,2-5".
std::string array_list(const std::vector<int>& numbers);

/// An unfinished run, as its journals describe it.
struct Unfinished {
  /// Empty if there is no journal. It reads the headers only.
  static std::optional<Unfinished> find(const std::filesystem::path& result);

  /// The job, cut into tiles as the journals have it.
  CheckedJob job() const;
  /// With `verify`, every payload is checked.
  void index(const Monitor& monitor, bool verify);

  Journals journals;
  JournalHeader header;  ///< The latest journal's.
};

}  // namespace chaosweep
