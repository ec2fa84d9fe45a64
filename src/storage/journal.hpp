// Journals keep finished work until the result is written. Each process appends checksummed records
// to a journal of its own in OUT.h5.parts, and nothing is ever rewritten, so there are no locks.
//
// A journal is a magic string followed by records. A record is five little-endian 64-bit words (its
// number, the payload's length, the nanoseconds of its work, the payload's XXH3, and the XXH3 of
// those four) and the payload. The first record is the header, in JSON.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "analysis/bytes.hpp"
#include "storage/file.hpp"

namespace chaosweep {

inline constexpr int journal_format = 1;

/// Raise this with every change that alters any bit of a result, so that tiles computed before and
/// after the change are never merged.
inline constexpr int numerics_version = 5;

inline constexpr int most_shards = 1'000'000;

/// Takes every `count`th tile, beginning with number `index`.
struct Shard {
  int index = 0;
  int count = 0;  ///< 0 for a whole run, which also merges.

  bool takes(std::int64_t tile) const { return count == 0 || tile % count == index; }
};

/// An immutable string whose copies share memory. A job that lists its points can be many
/// megabytes, and every journal's header holds it.
class SharedText {
 public:
  SharedText(std::string text = {})  // NOLINT(google-explicit-constructor)
      : text_(std::make_shared<const std::string>(std::move(text))) {}
  SharedText(const char* text)  // NOLINT(google-explicit-constructor)
      : SharedText(std::string(text)) {}

  const std::string& str() const { return *text_; }
  bool operator==(const SharedText& other) const {
    return text_ == other.text_ || str() == other.str();
  }

 private:
  std::shared_ptr<const std::string> text_;
};

struct JournalHeader {
  int format = journal_format;
  int numerics = numerics_version;
  SharedText job;
  std::string layout;
  std::int64_t points = 0;
  std::int64_t tile_size = 1;
  int shards = 0;  ///< The number of shards in the run; 0 if it is not sharded.
  int shard = -1;  ///< This journal's shard; -1 if it may hold any tile.
  int threads = 1;
  bool replaces = false;   ///< The run had --force, and may replace another result.
  std::int64_t began = 0;  ///< In milliseconds since 1970.

  std::int64_t tiles() const { return (points - 1) / tile_size + 1; }
  /// Whether the tiles of both journals belong to the same result.
  bool matches(const JournalHeader& other) const;
};

// Record numbers. A tile's record has the tile's number, from 0. Other records have negative ones.

/// An analysis's whole preparation. Journals of numerics version 1 have this one record in place of
/// one for each preparation task.
std::int64_t preparation_number(std::size_t analysis);
/// The result of one preparation task.
std::int64_t preparation_task_number(std::size_t analysis, std::int64_t task);
/// The checkpoints of an unfinished tile. All those of one analysis and tile share this number.
std::int64_t checkpoint_number(std::size_t analysis, std::int64_t tile);
/// The tile to which a tile's record or a checkpoint belongs; nothing for other records.
std::optional<std::int64_t> tile_of(std::int64_t number);

std::filesystem::path parts_folder(const std::filesystem::path& result);

class JournalWriter {
 public:
  JournalWriter(const std::filesystem::path& folder, JournalHeader header);

  /// Also syncs the file, if the last sync was a few seconds ago. `cost` is the time that the work
  /// took.
  void append(std::int64_t number, std::span<const std::byte> payload,
              std::chrono::nanoseconds cost = {});
  void sync();
  const std::filesystem::path& path() const { return file_.path(); }

 private:
  File file_;
  bool named_ = false;  ///< Whether its folder has been synced.
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

/// Reads a folder of journals. Each is read up to its first damaged frame.
class Journals {
 public:
  struct Journal {
    std::filesystem::path path;
    JournalHeader header;
    bool marked = false;     ///< `mark_damaged` has left a marker file for it.
    bool has_tiles = false;  ///< Set by `index`.
  };

  /// Reads the headers only.
  explicit Journals(std::filesystem::path folder);

  /// The journals with a valid header, the oldest first.
  const std::vector<Journal>& all() const { return journals_; }

  /// Indexes the records of the journals that match `header`, skipping tiles outside the shard
  /// `only`. A payload's checksum is tested now if `verify` is true for its record number, or if
  /// its journal is marked as damaged. Otherwise it is tested by `read`.
  void index(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify,
             const Shard& only = {});
  /// Indexes only the preparation records, which come before a journal's tiles.
  void index_preparations(const JournalHeader& header);

  bool has(std::int64_t number) const;
  /// The record's payload, from any journal that has it undamaged. If every copy is damaged,
  /// `has` is false from then on.
  std::optional<Bytes> read(std::int64_t number);
  /// The payloads of all undamaged records with this number.
  std::vector<Bytes> read_all(std::int64_t number);

  /// Calls `use` once for each number found, in rising order, with the seconds that its work took.
  void for_each(const std::function<void(std::int64_t number, double seconds)>& use) const;
  /// The total size of the journals that were indexed.
  std::uint64_t bytes() const { return bytes_; }

  /// Creates a marker file beside each journal in which a damaged payload was found. Commands that
  /// normally skip payloads then check that journal, and so know which tiles are missing.
  void mark_damaged() const;

  /// Removes every journal and unfinished result, and the folder if that is all it held.
  void remove_all();

 private:
  /// The location of a record. It is kept small, since there may be millions.
  struct Place {
    std::int64_t number;
    std::uint64_t offset;  ///< 0 once it is known to be damaged.
    std::uint32_t journal;
    float seconds;
  };

  /// A journal is read only up to its first tile if `shard` is null or shares no tiles with it.
  void scan_all(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify,
                const Shard* shard);
  void scan(std::size_t journal, std::int64_t tiles,
            const std::function<bool(std::int64_t)>& verify, const Shard* shard);
  std::optional<Bytes> read(Place& place);

  std::filesystem::path folder_;
  std::vector<Journal> journals_;
  std::vector<Place> places_;  ///< Sorted by record number.
  std::map<std::size_t, File> open_;
  std::set<std::size_t> damaged_;
  std::uint64_t bytes_ = 0;
};

}  // namespace chaosweep
