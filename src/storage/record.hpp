// The bytes of a journal's records, for its writer and its reader.
#pragma once

#include "storage/journal.hpp"

namespace chaosweep::record {

inline constexpr std::string_view magic = "chaosweep-jrnl\n\n";
inline constexpr std::string_view journal_suffix = ".journal";

/// What comes before a payload.
struct Frame {
  std::int64_t number;
  std::uint64_t length;
  std::int64_t nanoseconds;
  std::uint64_t payload_sum;
  std::uint64_t own_sum;
};

void write(File& file, std::int64_t number, std::span<const std::byte> payload,
           std::chrono::nanoseconds cost);
/// Begins a journal.
void write_header(File& file, const JournalHeader& header);

// Each of these returns nothing for what is damaged or cut off.

/// `size` is the file's.
std::optional<Frame> read_frame(const File& file, std::uint64_t offset, std::uint64_t size);
std::optional<Bytes> read_payload(const File& file, std::uint64_t offset);
/// `long_jobs` holds those already read, by their checksums, so that each is read once.
std::optional<JournalHeader> read_header(const std::filesystem::path& path,
                                         std::map<std::uint64_t, SharedText>& long_jobs);

}  // namespace chaosweep::record
