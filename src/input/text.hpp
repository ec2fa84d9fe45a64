// Text as people save it, and the pieces of it that messages quote.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace chaosweep {

/// A file's text as UTF-8 with "\n" between lines. Reads UTF-8, UTF-16 and Windows-1252, with or
/// without a byte-order mark. A file of more than `limit_mib` MiB is refused unread.
std::string read_text(const std::filesystem::path& path, std::size_t limit_mib);

/// Decodes the code point at `position` and moves past it. A bad byte gives U+FFFD.
char32_t next_code_point(std::string_view text, std::size_t& position);

/// The start of the input, on one line and free of control characters.
std::string excerpt(std::string_view text);

/// The same, between backticks.
std::string quote(std::string_view text);

/// Such as "1.5 GB" and "3.2 min".
std::string format_bytes(double bytes);
std::string format_seconds(double seconds);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// "; did you mean `x`?" for the nearest known name, or the list of them if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace chaosweep
