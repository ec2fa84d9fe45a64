// Reads text files in the common encodings and line endings.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace chaosweep {

struct SizeLimit {
  std::size_t mib;
  /// If this text occurs within the first `mib` MiB, the limit is `extended_mib` instead.
  std::string_view extended_by = {};
  std::size_t extended_mib = 0;
};

/// A file's text as UTF-8 with "\n" between lines. Reads UTF-8, UTF-16 and Windows-1252, with or
/// without a byte-order mark. A file larger than the limit is refused.
std::string read_text(const std::filesystem::path& path, const SizeLimit& limit);

/// The same for a file's bytes. `source` is the name to use in messages.
std::string decode_text(std::string bytes, const std::string& source);

}  // namespace chaosweep
