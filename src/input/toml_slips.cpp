#include "input/toml_slips.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "input/text.hpp"
#include "input/toml.hpp"

namespace chaosweep {
namespace {

/// The end of the string or comment that starts at `start`.
std::size_t skip_text(std::string_view text, std::size_t start) {
  const char opener = text[start];
  const bool long_form = opener != '#' && text.substr(start, 3) == std::string(3, opener);
  const std::string closer = opener == '#' ? "\n" : std::string(long_form ? 3 : 1, opener);
  std::size_t i = start + closer.size();
  while (i < text.size() && !text.substr(i).starts_with(closer) && (long_form || text[i] != '\n')) {
    i += opener == '"' && text[i] == '\\' ? 2 : 1;
  }
  i += opener == '#' ? 0 : closer.size();
  while (long_form && i < text.size() && text[i] == opener) {
    ++i;
  }
  return std::min(i, text.size());
}

bool has_decimal_comma(std::string_view value) {
  const std::size_t comma = value.find(',');
  const auto digit = [&](std::size_t i) {
    return i < value.size() && std::isdigit(value[i] & 0x7F) != 0;
  };
  return comma != std::string_view::npos && comma > 0 && digit(comma - 1) && digit(comma + 1);
}

/// The ASCII replacement for a typographic space or minus sign. Other characters are unchanged.
std::string_view plain_form(char32_t code, std::string_view written) {
  if (code == 0xA0 || (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x3000) {
    return " ";
  }
  if (code == 0x200B || code == 0xFEFF) {
    return "";
  }
  return code == U'−' || code == U'–' ? "-" : written;
}

std::string repair_word(std::string_view word, std::string_view after) {
  const auto foreign = [](unsigned char c) { return c > 0x7F; };
  after.remove_prefix(std::min(after.find_first_not_of(" \t"), after.size()));
  if (after.starts_with('=') || after.starts_with('.')) {
    return std::ranges::any_of(word, foreign) ? fmt::format("\"{}\"", word) : std::string(word);
  }
  if (word == "True" || word == "TRUE" || word == "False" || word == "FALSE") {
    return word[0] == 'T' ? "true" : "false";
  }
  return std::string(word);
}

/// Repairs text that contains no string or comment, and appends it to `result`.
void repair_unquoted(std::string_view written, std::string& result) {
  std::string text;
  for (std::size_t i = 0; i < written.size();) {
    const std::size_t start = i;
    const char32_t code = next_code_point(written, i);
    text += plain_form(code, written.substr(start, i - start));
  }
  const auto in_word = [](unsigned char c) { return c > 0x7F || std::isalnum(c) != 0 || c == '_'; };
  const auto is_digit = [&](std::size_t i) {
    return i < text.size() && text[i] >= '0' && text[i] <= '9';
  };
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t start = i;
    while (i < text.size() && in_word(text[i])) {
      ++i;
    }
    if (i > start) {
      result += repair_word(std::string_view(text).substr(start, i - start),
                            std::string_view(text).substr(i));
      continue;
    }
    const bool after_word = i > 0 && in_word(text[i - 1]);
    const bool before_word = i + 1 < text.size() && in_word(text[i + 1]);
    if (text[i] == '.' && i > 0 && !after_word && is_digit(i + 1)) {
      result += "0.";
    } else if (text[i] == '.' && after_word && is_digit(i - 1) && !before_word) {
      result += ".0";
    } else {
      result += text[i];
    }
    ++i;
  }
}

bool is_fence(std::string_view text, std::size_t i) {
  return (i == 0 || text[i - 1] == '\n') &&
         (text.substr(i).starts_with("```") || text.substr(i).starts_with("~~~"));
}

}  // namespace

std::string repair_toml(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t start = i;
    if (is_fence(text, i)) {
      i = std::min(text.find('\n', i), text.size());
    } else if (text[i] == '"' || text[i] == '\'' || text[i] == '#') {
      i = skip_text(text, i);
      result += text.substr(start, i - start);
    } else {
      i = std::min(text.find_first_of("\"'#\n", i), text.size());
      i += i < text.size() && text[i] == '\n' ? 1 : 0;
      repair_unquoted(text.substr(start, i - start), result);
    }
  }
  return result;
}

// Each bracket, and each dot in a key, adds one level.
void check_nesting(std::string_view text, const std::string& source) {
  std::vector<int> outer;
  int depth = 0;
  for (std::size_t i = 0; i < text.size();) {
    const char c = text[i];
    if (c == '"' || c == '\'' || c == '#') {
      i = skip_text(text, i);
      continue;
    }
    if (c == '[' || c == '{') {
      outer.push_back(++depth);
    } else if (c == '.') {
      ++depth;
    } else if (c == ']' || c == '}' || c == ',' || c == '\n') {
      if ((c == ']' || c == '}') && !outer.empty()) {
        outer.pop_back();
      }
      depth = outer.empty() ? 0 : outer.back();
    }
    if (depth > max_nesting) {
      const auto line = std::ranges::count(text.substr(0, i), '\n') + 1;
      refuse({source, static_cast<int>(line)},
             fmt::format("nesting is deeper than the limit of {}", max_nesting));
    }
    ++i;
  }
}

std::string syntax_advice(std::string_view line, std::size_t column) {
  for (const std::string_view curly : {"“", "”", "‘", "’", "„"}) {
    if (line.find(curly) != std::string_view::npos) {
      return "; curly quotes must be typed as straight ones (\")";
    }
  }
  const std::size_t equals = line.rfind('=', column);
  if (equals == std::string_view::npos) {
    return line.find('\'') < line.find('=') && line.find('=') != std::string_view::npos
               ? R"(; equations go inside equations = """...""" in [model], and a velocity is called NAME_dot)"
               : "";
  }
  std::string_view value = trim(line.substr(equals + 1));
  const bool in_table = line.find('{') < equals;
  if (has_decimal_comma(value) && !value.starts_with('[') && !value.starts_with('"')) {
    return "; write numbers with a decimal point, not a comma";
  }
  value = trim(value.substr(0, value.find_first_of(in_table ? ",}#" : "#")));
  if (value.starts_with('"')) {
    return value.find('\\') == std::string_view::npos
               ? ""
               : "; put text with backslashes in single quotes, such as '\\theta'";
  }
  if (value.starts_with('[')) {
    return "; put each expression or name in quotes, such as \"2/3\"";
  }
  if (value.empty() || value.starts_with('{') || value.starts_with('\'')) {
    return "";
  }
  return "; put it in quotes: \"" + excerpt(value.substr(0, 30)) + "\"";
}

}  // namespace chaosweep
