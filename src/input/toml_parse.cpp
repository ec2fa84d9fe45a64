#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "chaosweep/error.hpp"
#include "input/text.hpp"
#include "input/toml.hpp"

namespace chaosweep {
namespace {

constexpr std::size_t max_keys = 5000;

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

/// Brackets and dotted keys both nest, and the parser follows them by recursion.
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

bool has_decimal_comma(std::string_view value) {
  const std::size_t comma = value.find(',');
  const auto digit = [&](std::size_t i) {
    return i < value.size() && std::isdigit(value[i] & 0x7F) != 0;
  };
  return comma != std::string_view::npos && comma > 0 && digit(comma - 1) && digit(comma + 1);
}

/// Advice on the slips that people make most, from the line that failed and the column in it.
std::string advice(std::string_view line, std::size_t column) {
  for (const std::string_view curly : {"“", "”", "‘", "’", "„"}) {
    if (line.find(curly) != std::string_view::npos) {
      return "; curly quotes must be typed as straight ones (\")";
    }
  }
  if (line.find("\u00A0") != std::string_view::npos) {
    return "; the line holds a no-break space, which must be a plain one";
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

Value convert(const toml::node& node, const std::string& source, bool with_lines) {
  const int line = static_cast<int>(node.source().begin.line);
  Value value{.data = {}, .where = {source, with_lines ? line : 0}};
  if (const toml::table* table = node.as_table()) {
    if (table->size() > max_keys) {
      refuse(value.where, fmt::format("a table has more than the limit of {} keys", max_keys));
    }
    std::vector<std::pair<const toml::key*, const toml::node*>> written;
    for (const auto& [key, child] : *table) {
      written.emplace_back(&key, &child);
    }
    std::ranges::sort(written, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, child] : written) {
      value.entries().push_back({std::string(key->str()), convert(*child, source, with_lines)});
    }
  } else if (const toml::array* array = node.as_array()) {
    Value::Array items;
    for (const toml::node& child : *array) {
      items.push_back(convert(child, source, with_lines));
    }
    value.data = std::move(items);
  } else if (const auto* text = node.as_string()) {
    // TOML drops a line end that follows the opening quotes; `where` is that of the first letter.
    const int spanned = static_cast<int>(node.source().end.line) - line;
    value.where.line += with_lines && spanned > std::ranges::count(text->get(), '\n') ? 1 : 0;
    value.data = text->get();
  } else if (const auto* whole = node.as_integer()) {
    value.data = whole->get();
  } else if (const auto* real = node.as_floating_point()) {
    if (!std::isfinite(real->get())) {
      refuse(value.where, fmt::format("{} is not a finite number", real->get()));
    }
    value.data = real->get();
  } else if (const auto* flag = node.as_boolean()) {
    value.data = flag->get();
  } else {
    refuse(value.where, "a date or time of day has no meaning here");
  }
  return value;
}

/// TOML wants quotes around a key with Greek letters, which nobody expects. This adds them.
std::string with_quoted_keys(std::string_view text) {
  const auto in_word = [](unsigned char c) { return c > 0x7F || std::isalnum(c) != 0 || c == '_'; };
  std::string result;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t start = i;
    if (text[i] == '"' || text[i] == '\'' || text[i] == '#') {
      i = skip_text(text, i);
      result += text.substr(start, i - start);
      continue;
    }
    bool foreign = false;
    for (; i < text.size() && in_word(text[i]); ++i) {
      foreign = foreign || (static_cast<unsigned char>(text[i]) & 0x80U) != 0;
    }
    i = std::max(i, start + 1);
    const std::string_view word = text.substr(start, i - start);
    const std::size_t next = foreign ? text.find_first_not_of(" \t", i) : std::string_view::npos;
    const bool key = next != std::string_view::npos && (text[next] == '=' || text[next] == '.') &&
                     word.find("\u00A0") == std::string_view::npos && !word.starts_with("−");
    result += key ? "\"" + std::string(word) + "\"" : std::string(word);
  }
  return result;
}

std::optional<Value> try_value(std::string_view text, const std::string& source) {
  check_nesting(text, source);
  try {
    const toml::table table = toml::parse(with_quoted_keys("value = " + std::string(text)));
    if (table.size() == 1 && !table["value"].is_date() && !table["value"].is_time()) {
      return convert(*table.get("value"), source, false);
    }
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Value parse_toml(std::string_view text, const std::string& source) {
  check_nesting(text, source);
  try {
    Value document = convert(toml::parse(with_quoted_keys(text)), source, true);
    document.where.line = 0;
    return document;
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    const std::vector<std::string_view> lines = split(text, '\n');
    const std::string_view line = lines[std::clamp<std::size_t>(at.line, 1, lines.size()) - 1];
    const std::string_view shown = trim(line);
    refuse({source, static_cast<int>(at.line)},
           fmt::format("this is not valid TOML: {}{}\n  {}{}",
                       excerpt(error.description().substr(0, 100)), advice(line, at.column - 1),
                       excerpt(shown.substr(0, 100)), shown.size() > 100 ? "..." : ""));
  }
}

void apply_setting(Value& document, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  const Where where{"--set " + excerpt(setting.substr(0, std::min<std::size_t>(equals, 60)))};
  if (equals == std::string_view::npos) {
    refuse(where, "expected KEY=VALUE, such as sweep.F_d.points=100");
  }
  const std::vector<std::string_view> keys = split(setting.substr(0, equals), '.');
  if (keys.size() > max_nesting) {
    refuse(where, fmt::format("nesting is deeper than the limit of {}", max_nesting));
  }
  Value* place = &document;
  for (const std::string_view written : keys) {
    const std::string_view key = trim(written);
    if (key.empty() || place->as<Value::Table>() == nullptr) {
      refuse(where, key.empty() ? "a key is empty" : quote(key) + " is not inside a table");
    }
    Value* child = place->find(key);
    place = child != nullptr ? child : &place->set(key, {.data = {}, .where = where});
  }
  const std::string_view text = trim(setting.substr(equals + 1));
  *place = try_value(text, where.source).value_or(Value{std::string(text), where});
}

}  // namespace chaosweep
