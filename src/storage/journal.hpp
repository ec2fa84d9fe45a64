// Finished work, kept safe until the result is written. Each process appends checksummed records
// to a journal of its own in OUT.h5.parts, and nothing is ever rewritten, so there are no locks.
//
// A journal is a magic word and then records. A record is five little-endian 64-bit words (its
// number, the payload's length, the nanoseconds that it took, the payload's XXH3, and the XXH3 of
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

/// Goes up with every change that alters a bit of a result, since tiles must not be mixed then.
inline constexpr int numerics_version = 2;

inline constexpr int most_shards = 1'000'000;

/// Takes every `count`th tile, beginning with number `index`.
struct Shard {
  int index = 0;
  int count = 0;  ///< 0 for a whole run, which also merges.

  bool takes(std::int64_t tile) const { return count == 0 || tile % count == index; }
};

/// A job that lists its points can be many megabytes, and a thousand headers share one copy.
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
  int shards = 0;  ///< How many its run was cut into; 0 for none.
  int shard = -1;  ///< Which of them it is; -1 if it may hold any tile.
  int threads = 1;
  bool replaces = false;   ///< Its run was allowed to replace another result.
  std::int64_t began = 0;  ///< In milliseconds since 1970.

  std::int64_t tiles() const { return (points - 1) / tile_size + 1; }
  /// Whether the tiles of the two belong in one result.
  bool matches(const JournalHeader& other) const;
};

// Tiles have the numbers from 0, and these are the numbers of the other records.

/// All that an analysis has prepared. Journals of numerics 1 have this in place of the pieces.
std::int64_t preparation_number(std::size_t analysis);
/// One piece of what an analysis prepares.
std::int64_t piece_number(std::size_t analysis, std::int64_t piece);
/// Every block that an analysis has saved of a tile in progress.
std::int64_t block_number(std::size_t analysis, std::int64_t tile);
/// The tile that a record is, or is a block of.
std::optional<std::int64_t> tile_of(std::int64_t number);

std::filesystem::path parts_folder(const std::filesystem::path& result);

class JournalWriter {
 public:
  JournalWriter(const std::filesystem::path& folder, JournalHeader header);

  /// Syncs every few seconds.
  void append(std::int64_t number, std::span<const std::byte> payload,
              std::chrono::nanoseconds cost = {});
  void sync();
  const std::filesystem::path& path() const { return file_.path(); }

 private:
  File file_;
  bool named_ = false;  ///< Its name is on the disk too.
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

/// All that a folder of journals holds. Each is read up to its first bad record.
class Journals {
 public:
  struct Journal {
    std::filesystem::path path;
    JournalHeader header;
    bool marked = false;     ///< As damaged.
    bool has_tiles = false;  ///< Known once it is indexed.
  };

  /// Reads the headers only.
  explicit Journals(std::filesystem::path folder);

  /// Those with a sound header, the oldest first.
  const std::vector<Journal>& all() const { return journals_; }

  /// Finds the records of the journals that match `header`, but of the tiles only those that `only`
  /// takes. Payloads are checked where `verify` says so, and in journals that have been marked as
  /// damaged; `read` checks the others.
  void index(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify,
             const Shard& only = {});
  /// Finds only what analyses have prepared, which a journal holds before its tiles.
  void index_preparations(const JournalHeader& header);

  bool has(std::int64_t number) const;
  /// The record's payload, from any journal that has it undamaged. If none has, it is forgotten.
  std::optional<Bytes> read(std::int64_t number);
  /// The payloads of all undamaged records with this number.
  std::vector<Bytes> read_all(std::int64_t number);

  /// Calls `use` once for each number found, in rising order, with the seconds that its work took.
  void for_each(const std::function<void(std::int64_t number, double seconds)>& use) const;
  /// The size of the journals that match.
  std::uint64_t bytes() const { return bytes_; }

  /// Leaves a mark beside each journal in which a payload was found damaged, so that those who do
  /// not read every payload still know what is missing.
  void mark_damaged() const;

  /// Removes every journal and unfinished result, and the folder if that is all it held.
  void remove_all();

 private:
  /// There may be millions.
  struct Place {
    std::int64_t number;
    std::uint64_t offset;  ///< 0 once it is known to be damaged.
    std::uint32_t journal;
    float seconds;
  };

  /// Without a `shard` that wants its tiles, a journal is read up to the first.
  void scan_all(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify,
                const Shard* shard);
  void scan(std::size_t journal, std::int64_t tiles,
            const std::function<bool(std::int64_t)>& verify, const Shard* shard);
  std::optional<Bytes> read(Place& place);

  std::filesystem::path folder_;
  std::vector<Journal> journals_;
  std::vector<Place> places_;  ///< In the order of their numbers.
  std::map<std::size_t, File> open_;
  std::set<std::size_t> damaged_;
  std::uint64_t bytes_ = 0;
};

}  // namespace chaosweep
