// A run that has journals but no complete result.
#pragma once

#include "storage/journal.hpp"

namespace chaosweep::cli {

struct Unfinished {
  /// Empty if there is no journal. With `verify`, every payload is checked.
  static std::optional<Unfinished> find(const std::filesystem::path& result, bool verify);

  std::int64_t tiles_done() const;
  std::int64_t points_done() const;
  /// The shards that have tiles left, as `sbatch --array` takes them; "" for a run without shards.
  std::string missing_shards() const;

  Journals journals;
  JournalHeader header;  ///< The latest journal's.
};

}  // namespace chaosweep::cli
