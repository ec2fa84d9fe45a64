// Helpers for UTF-8 text and for error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace chaosweep {

inline constexpr char32_t bad_code_point = 0xFFFD;

/// Decodes the code point at `position` and moves past it. A bad byte gives `bad_code_point`.
char32_t next_code_point(std::string_view text, std::size_t& position);

/// The beginning of the text, safe to print: control characters and line breaks become spaces.
std::string excerpt(std::string_view text, std::size_t most_characters = 160);

/// The same, between backticks.
std::string quote(std::string_view text);

/// Such as "1.5 GB" and "3.2 min".
std::string format_bytes(double bytes);
std::string format_seconds(double seconds);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// "; did you mean `x`?" for the nearest known name, or the list of them if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& known,
                       std::size_t most_listed = 20);

}  // namespace chaosweep
