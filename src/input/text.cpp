#include "input/text.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/format.h>

namespace chaosweep {
namespace {

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// The Damerau-Levenshtein distance (optimal string alignment). A change of case costs nothing.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::array<std::vector<std::size_t>, 3> rows;
  rows.fill(std::vector<std::size_t>(b.size() + 1));
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::vector<std::size_t>& row = rows[i % 3];
    const std::vector<std::size_t>& above = rows[(i - 1) % 3];
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
      }
    }
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

char32_t next_code_point(std::string_view text, std::size_t& position) {
  const auto lead = static_cast<unsigned char>(text[position++]);
  if (lead < 0x80) {
    return lead;
  }
  const std::size_t more = lead >= 0xF0 ? 3 : (lead >= 0xE0 ? 2 : 1);
  if (lead < 0xC2 || lead > 0xF4 || position + more > text.size()) {
    return bad_code_point;
  }
  char32_t code = lead & (0x3FU >> more);
  for (std::size_t i = 0; i < more; ++i) {
    const auto byte = static_cast<unsigned char>(text[position + i]);
    if ((byte & 0xC0U) != 0x80) {
      return bad_code_point;
    }
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr auto shortest = std::to_array<char32_t>({0, 0x80, 0x800, 0x10000});
  if (code < shortest[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
    return bad_code_point;
  }
  position += more;
  return code;
}

std::string excerpt(std::string_view text, std::size_t most_characters) {
  std::string shown;
  std::size_t position = 0;
  for (std::size_t count = 0; position < text.size() && count < most_characters; ++count) {
    const std::size_t start = position;
    const char32_t code = next_code_point(text, position);
    const bool printable = code >= 0x20 && (code < 0x7F || code > 0x9F) && code != bad_code_point;
    shown += printable ? text.substr(start, position - start) : " ";
  }
  return position < text.size() ? shown + "..." : shown;
}

std::string quote(std::string_view text) {
  return "`" + excerpt(text) + "`";
}

std::string format_bytes(double bytes) {
  constexpr auto units = std::to_array<const char*>({"B", "kB", "MB", "GB", "TB", "PB", "EB"});
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) {
    bytes /= 1000;
  }
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string format_seconds(double seconds) {
  for (const auto& [length, unit] : {std::pair{86400.0, "days"}, {3600.0, "h"}, {60.0, "min"}}) {
    if (seconds >= 1.5 * length) {
      return fmt::format("{:.1f} {}", seconds / length, unit);
    }
  }
  return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
}

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  constexpr std::string_view no_break = "\u00A0";
  while (!text.empty() && (blank(text.front()) || text.starts_with(no_break))) {
    text.remove_prefix(blank(text.front()) ? 1 : no_break.size());
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(no_break))) {
    text.remove_suffix(blank(text.back()) ? 1 : no_break.size());
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) {
    joined += &word == words.data() ? "" : separator;
    joined += word;
  }
  return joined;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known,
                       std::size_t most_listed) {
  constexpr std::size_t longest = 64;
  name = name.substr(0, longest);
  const std::string* nearest = nullptr;
  std::size_t least = name.size() / 3 + 2;
  for (const std::string& candidate : known) {
    const std::size_t distance =
        edit_distance(name, std::string_view(candidate).substr(0, longest));
    const bool breaks_tie = nearest != nullptr && distance == least && name.starts_with(candidate);
    if ((distance < least || breaks_tie) && distance < std::max(name.size(), candidate.size())) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) {
    return "; did you mean " + quote(*nearest) + (least == 0 ? "? Letter case matters" : "?");
  }
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(known.size(), most_listed); ++i) {
    listed.push_back(known[i].size() > longest / 2 ? "..." : excerpt(known[i]));
  }
  return known.empty()
             ? ""
             : "; the known ones are " + join(listed) + (known.size() > most_listed ? ", ..." : "");
}

}  // namespace chaosweep
