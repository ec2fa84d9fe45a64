// Streams the tiles of a run from its journals into the result.
#pragma once

#include <map>

#include "job/job.hpp"
#include "storage/journal.hpp"
#include "sweep/progress.hpp"

namespace chaosweep {

struct Merged {
  bool whole;
  std::vector<std::string> warnings;
};

/// Writes the result, and unless it is partial removes the journals. Returns nothing, and writes
/// nothing, if a tile is missing or damaged and `partial` is not set.
std::optional<Merged> merge_journals(CheckedJob& job, Journals& journals,
                                     const std::filesystem::path& result, bool partial,
                                     const Monitor& monitor, Progress& progress);

}  // namespace chaosweep
