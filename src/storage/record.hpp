// The binary format of a journal's records, shared by the writer and the reader.
#pragma once

#include "storage/journal.hpp"

namespace chaosweep::record {

inline constexpr std::string_view magic = "chaosweep-jrnl\n\n";
inline constexpr std::string_view journal_suffix = ".journal";

/// The fixed-size part of a record, which precedes its payload.
struct Frame {
  std::int64_t number;
  std::uint64_t length;
  std::int64_t nanoseconds;
  std::uint64_t payload_checksum;
  std::uint64_t frame_checksum;
};

void write(File& file, std::int64_t number, std::span<const std::byte> payload,
           std::chrono::nanoseconds cost);
/// Writes the magic bytes and the header record, with which a journal begins.
void write_header(File& file, const JournalHeader& header);

// Each of these returns nothing for what is damaged or cut off.

/// `size` is the size of the file.
std::optional<Frame> read_frame(const File& file, std::uint64_t offset, std::uint64_t size);
std::optional<Bytes> read_payload(const File& file, std::uint64_t offset);
/// `long_jobs` caches long job texts by their checksums, so that each is read only once.
std::optional<JournalHeader> read_header(const std::filesystem::path& path,
                                         std::map<std::uint64_t, SharedText>& long_jobs);

}  // namespace chaosweep::record
