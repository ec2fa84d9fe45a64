#include "cli/unfinished.hpp"

#include <set>

#include "input/text.hpp"

namespace chaosweep::cli {

std::optional<Unfinished> Unfinished::find(const std::filesystem::path& result, bool verify) {
  Journals journals(parts_folder(result));
  if (journals.all().empty()) {
    return std::nullopt;
  }
  const JournalHeader header = journals.all().back().header;
  for (const Journals::Journal& journal : journals.all()) {
    if (!journal.header.matches(header)) {
      throw InputError(parts_folder(result).string() +
                       " holds the work of different jobs; `run --force` keeps that of one");
    }
  }
  journals.index(header, [verify](std::int64_t /*number*/) { return verify; });
  return Unfinished{std::move(journals), header};
}

std::int64_t Unfinished::tiles_done() const {
  std::int64_t count = 0;
  for (std::int64_t tile = 0; tile < header.tiles(); ++tile) {
    count += journals.has(tile) ? 1 : 0;
  }
  return count;
}

std::int64_t Unfinished::points_done() const {
  const std::int64_t short_by = header.tiles() * header.tile_size - header.points;
  return tiles_done() * header.tile_size - (journals.has(header.tiles() - 1) ? short_by : 0);
}

std::string Unfinished::missing_shards() const {
  std::set<std::int64_t> missing;
  for (std::int64_t tile = 0; header.shards > 0 && tile < header.tiles(); ++tile) {
    if (!journals.has(tile)) {
      missing.insert(tile % header.shards);
    }
  }
  std::vector<std::string> ranges;
  for (const std::int64_t shard : missing) {
    if (!missing.contains(shard - 1)) {
      ranges.push_back(std::to_string(shard));
    } else if (!missing.contains(shard + 1)) {
      ranges.back() += "-" + std::to_string(shard);
    }
  }
  return join(ranges, ",");
}

}  // namespace chaosweep::cli
