// Checks made before a run writes anything, so that it neither overwrites work nor repeats it.
#pragma once

#include "job/job.hpp"
#include "storage/journal.hpp"

namespace chaosweep {

/// Refuses a path at which no file can be written.
void check_destination(const std::filesystem::path& path);

/// Refuses an output that is one of the files from which the job was read.
void check_not_an_input(const std::filesystem::path& path, const CheckedJob& job);

/// Whether the file holds the complete result of the job with this text.
bool holds_result(const std::filesystem::path& result, const std::string& job);

/// Like `holds_result`, but refuses an existing file that is not this job's, unless `force` is set.
bool check_existing(const std::filesystem::path& result, const std::string& job, bool force);

/// Refuses to merge over a file that is not this job's, unless the run was begun with --force.
/// Such a file may appear at any time during a run.
void check_still_replaceable(const std::filesystem::path& result, const std::string& job,
                             const Journals& journals);

/// Refuses to replace a complete result with a partial one.
void check_no_whole_result(const std::filesystem::path& result);

/// Refuses journals of another job or numerics version. With `force`, returns their paths instead,
/// for the caller to remove.
std::vector<std::filesystem::path> foreign_journals(const std::filesystem::path& result,
                                                    const Journals& journals,
                                                    const JournalHeader& header, bool force);

/// Tells the user what to do with journals of another numerics version.
std::string advice_on_other_numerics(const std::filesystem::path& result);

/// Removes the journals beside a complete result, unless some are another job's. They are left by
/// a run that is killed just after its merge, and by a worker that comes late.
void remove_leftovers(const std::filesystem::path& result, const std::string& job);

/// Throws if the disk has no room for the result and for the journals of `points_left` points.
void check_space(const Layout& layout, const std::filesystem::path& result,
                 std::int64_t points_left);

}  // namespace chaosweep
