// Text files as people save them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace chaosweep {

struct SizeLimit {
  std::size_t mib;
  /// A file that has this text within the limit may go on to `extended_mib`.
  std::string_view extended_by = {};
  std::size_t extended_mib = 0;
};

/// A file's text as UTF-8 with "\n" between lines. Reads UTF-8, UTF-16 and Windows-1252, with or
/// without a byte-order mark. Reading stops at the limit.
std::string read_text(const std::filesystem::path& path, const SizeLimit& limit);

/// The same for a file's bytes. `source` is what messages call them.
std::string decode_text(std::string bytes, const std::string& source);

}  // namespace chaosweep
