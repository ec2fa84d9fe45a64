// What is checked before a run writes anything, so that it loses nobody's work and wastes none.
#pragma once

#include "job/job.hpp"
#include "storage/journal.hpp"

namespace chaosweep {

/// Refuses a path at which no file can be written.
void check_destination(const std::filesystem::path& path);

/// Whether the file holds the complete result of the job with this text.
bool holds_result(const std::filesystem::path& result, const std::string& job);

/// The same, but it refuses a file that is not this job's, unless that may be replaced.
bool check_existing(const std::filesystem::path& result, const std::string& job, bool force);

/// Refuses to put a partial result in the place of a complete one.
void check_no_whole_result(const std::filesystem::path& result);

/// Refuses unfinished work that is not this job's. Returns what `force` allows to be removed.
std::vector<std::filesystem::path> foreign_journals(const std::filesystem::path& result,
                                                    const Journals& journals,
                                                    const JournalHeader& header, bool force);

/// What the user can do with the unfinished work of a version that computes other bits.
std::string advice_on_other_numerics(const std::filesystem::path& result);

/// Removes the journals beside a complete result, unless some are another job's. They are left by
/// a run that is killed just after its merge, and by a worker that comes late.
void remove_leftovers(const std::filesystem::path& result, const std::string& job);

/// Refuses a disk without room for the result and for the journals of so many more points.
void check_space(const Layout& layout, const std::filesystem::path& result,
                 std::int64_t points_left);

}  // namespace chaosweep
