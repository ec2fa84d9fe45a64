// Streams the tiles of a run from its journals into the result.
#pragma once

#include <map>

#include "job/job.hpp"
#include "storage/journal.hpp"

namespace chaosweep {

/// How many points have each status.
using StatusCounts = std::map<Status, std::int64_t>;

/// The header for a journal of this job.
JournalHeader header_for(const Job& job);

/// Writes the result, and unless it is partial removes the journals. Returns nothing, and writes
/// nothing, if a tile is missing or damaged and `partial` is not set.
std::optional<StatusCounts> merge_journals(Job& job, Journals& journals,
                                           const std::filesystem::path& result, bool partial,
                                           const Monitor& monitor);

}  // namespace chaosweep
