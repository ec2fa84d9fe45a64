#include <algorithm>
#include <numeric>

#include <sys/resource.h>

#include "storage/record.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mark_suffix = ".damaged";

fs::path mark_of(fs::path journal) {
  return journal.replace_extension(mark_suffix);
}

/// How many journals to keep open. A merge alternates between them, and opening a file is slow on a
/// cluster's file system.
std::size_t most_open() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur / 2 : 0;
}

/// Shard i of M and shard j of N have tiles in common only if i = j modulo gcd(M, N).
bool may_overlap(const JournalHeader& header, const Shard& shard) {
  return header.shard < 0 || shard.count == 0 ||
         (header.shard - shard.index) % std::gcd(header.shards, shard.count) == 0;
}

}  // namespace

Journals::Journals(fs::path folder) : folder_(std::move(folder)) {
  std::vector<fs::path> paths = files_in(folder_);
  std::ranges::sort(paths);
  std::map<std::uint64_t, SharedText> long_jobs;
  for (const fs::path& path : paths) {
    if (std::optional<JournalHeader> header = path.extension() == record::journal_suffix
                                                  ? record::read_header(path, long_jobs)
                                                  : std::nullopt) {
      journals_.push_back(
          {path, std::move(*header), std::ranges::binary_search(paths, mark_of(path))});
    }
  }
  std::ranges::stable_sort(journals_, {},
                           [](const Journal& journal) { return journal.header.began; });
}

void Journals::index(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify,
                     const Shard& only) {
  scan_all(header, verify, &only);
}

void Journals::index_preparations(const JournalHeader& header) {
  scan_all(
      header, [](std::int64_t /*number*/) { return false; }, nullptr);
}

void Journals::scan_all(const JournalHeader& header,
                        const std::function<bool(std::int64_t)>& verify, const Shard* shard) {
  places_.clear();
  bytes_ = 0;
  for (std::size_t j = 0; j < journals_.size(); ++j) {
    if (const JournalHeader& own = journals_[j].header; own.matches(header)) {
      scan(j, header.tiles(), verify,
           shard != nullptr && may_overlap(own, *shard) ? shard : nullptr);
    }
  }
  std::ranges::sort(places_, {}, &Place::number);
}

void Journals::scan(std::size_t journal, std::int64_t tiles,
                    const std::function<bool(std::int64_t)>& verify, const Shard* shard) {
  const std::optional<File> file = File::open(journals_[journal].path);
  const std::uint64_t size = file ? file->size() : 0;
  bytes_ += size;
  for (std::uint64_t offset = record::magic.size(); file;) {
    const std::optional<record::Frame> frame = record::read_frame(*file, offset, size);
    const std::optional<std::int64_t> tile = frame ? tile_of(frame->number) : std::nullopt;
    journals_[journal].has_tiles |= tile.has_value();
    if (!frame || (tile && shard == nullptr)) {
      return;
    }
    if (!tile || (*tile < tiles && shard->takes(*tile))) {
      const bool suspect = verify(frame->number) || journals_[journal].marked;
      if (suspect && !record::read_payload(*file, offset)) {
        damaged_.insert(journal);
      } else {
        places_.push_back({frame->number, offset, static_cast<std::uint32_t>(journal),
                           static_cast<float>(frame->nanoseconds) * 1e-9F});
      }
    }
    offset += sizeof(record::Frame) + frame->length;
  }
}

bool Journals::has(std::int64_t number) const {
  return std::ranges::any_of(std::ranges::lower_bound(places_, number, {}, &Place::number),
                             std::ranges::upper_bound(places_, number, {}, &Place::number),
                             [](const Place& place) { return place.offset != 0; });
}

std::optional<Bytes> Journals::read(Place& place) {
  if (place.offset == 0) {
    return std::nullopt;
  }
  std::optional<Bytes> payload;
  if (const auto kept = open_.find(place.journal); kept != open_.end()) {
    payload = record::read_payload(kept->second, place.offset);
  } else if (std::optional<File> file = File::open(journals_[place.journal].path)) {
    payload = record::read_payload(*file, place.offset);
    if (open_.size() < most_open()) {
      open_.emplace(place.journal, std::move(*file));
    }
  }
  if (!payload) {
    place.offset = 0;
    damaged_.insert(place.journal);
  }
  return payload;
}

std::optional<Bytes> Journals::read(std::int64_t number) {
  std::optional<Bytes> payload;
  for (auto place = std::ranges::lower_bound(places_, number, {}, &Place::number);
       !payload && place != places_.end() && place->number == number; ++place) {
    payload = read(*place);
  }
  return payload;
}

std::vector<Bytes> Journals::read_all(std::int64_t number) {
  std::vector<Bytes> payloads;
  for (auto place = std::ranges::lower_bound(places_, number, {}, &Place::number);
       place != places_.end() && place->number == number; ++place) {
    if (std::optional<Bytes> payload = read(*place)) {
      payloads.push_back(std::move(*payload));
    }
  }
  return payloads;
}

void Journals::for_each(const std::function<void(std::int64_t, double)>& use) const {
  for (auto place = places_.begin(); place != places_.end();) {
    const std::int64_t number = place->number;
    double seconds = 0;
    int copies = 0;
    for (; place != places_.end() && place->number == number; ++place) {
      seconds += place->offset != 0 ? place->seconds : 0;
      copies += place->offset != 0 ? 1 : 0;
    }
    // Records of one tile are duplicates, so their times are averaged. Those of checkpoints add up.
    if (copies > 0) {
      use(number, number >= 0 ? seconds / copies : seconds);
    }
  }
}

void Journals::mark_damaged() const {
  for (const std::size_t journal : damaged_) {
    if (std::error_code gone; fs::exists(journals_[journal].path, gone)) {
      write_text(mark_of(journals_[journal].path), "");
    }
  }
}

void Journals::remove_all() {
  // Close them first: NFS only renames a removed file that is open, and the folder would remain.
  open_.clear();
  std::error_code ignored;
  for (const fs::path& path : files_in(folder_)) {
    const fs::path kind = path.extension();
    if (kind == record::journal_suffix || kind == mark_suffix || kind == temporary_suffix) {
      fs::remove(path, ignored);
    }
  }
  if (fs::is_directory(folder_, ignored)) {
    fs::remove(folder_, ignored);
  }
}

}  // namespace chaosweep
