// Finished work, kept safe until the result is written. Each process appends checksummed records
// to a journal of its own in OUT.h5.parts, and nothing is ever rewritten, so there are no locks.
//
// A journal is a magic word and then records. A record is five little-endian 64-bit words (its
// number, the payload's length, the nanoseconds that it took, the payload's XXH3, and the XXH3 of
// those four) and the payload. The first record is the header, in JSON.
#pragma once

#include <chrono>
#include <functional>
#include <unordered_map>

#include "analysis/bytes.hpp"
#include "storage/file.hpp"

namespace chaosweep {

inline constexpr int journal_format = 1;

/// Goes up with every change that alters a bit of a result, since tiles must not be mixed then.
inline constexpr int numerics_version = 1;

struct JournalHeader {
  int format = journal_format;
  int numerics = numerics_version;
  std::string job;
  std::string layout;
  std::int64_t points = 0;
  std::int64_t tile_size = 1;
  int shards = 0;  ///< How many its run was cut into; 0 for none.
  int threads = 1;
  bool replaces = false;   ///< Its run was allowed to replace another result.
  std::int64_t began = 0;  ///< In milliseconds since 1970.

  std::int64_t tiles() const { return (points - 1) / tile_size + 1; }
  /// Whether the tiles of the two belong in one result.
  bool matches(const JournalHeader& other) const;
};

/// Tiles have the numbers from 0. This is the number of what an analysis has prepared.
inline std::int64_t preparation_number(std::size_t analysis) {
  return -2 - static_cast<std::int64_t>(analysis);
}

std::filesystem::path parts_folder(const std::filesystem::path& result);

class JournalWriter {
 public:
  JournalWriter(const std::filesystem::path& folder, JournalHeader header);

  /// Syncs every few seconds.
  void append(std::int64_t number, std::span<const std::byte> payload,
              std::chrono::nanoseconds cost = {});
  void sync() const { file_.sync(); }

 private:
  File file_;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

/// All that a folder of journals holds. Each is read up to its first bad record.
class Journals {
 public:
  struct Journal {
    std::filesystem::path path;
    JournalHeader header;
  };

  /// Reads the headers only.
  explicit Journals(std::filesystem::path folder);

  /// Those with a sound header, the oldest first.
  const std::vector<Journal>& all() const { return journals_; }

  /// Finds the records of the journals that match `header`. Payloads are checked where `verify`
  /// says so; `read` checks the others.
  void index(const JournalHeader& header, const std::function<bool(std::int64_t)>& verify);

  bool has(std::int64_t number) const { return places_.contains(number); }
  /// The record's payload, from any journal that has it undamaged. If none has, it is forgotten.
  std::optional<Bytes> read(std::int64_t number);
  /// The time that the tiles found took, on one thread.
  double seconds() const { return seconds_; }

  /// Removes every journal and unfinished result, and the folder if that is all it held.
  void remove_all() const;

 private:
  struct Place {
    std::size_t journal;
    std::uint64_t offset;
  };

  std::filesystem::path folder_;
  std::vector<Journal> journals_;
  std::unordered_multimap<std::int64_t, Place> places_;
  double seconds_ = 0;
};

}  // namespace chaosweep
