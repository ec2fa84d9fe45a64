// toml++'s own printer sorts the keys, but the order of a job's axes and states must be kept.
#include <algorithm>

#include <fmt/format.h>

#include "input/text.hpp"
#include "input/toml.hpp"

namespace chaosweep {
namespace {

std::string print_string(std::string_view text, bool allow_lines) {
  const bool lines = allow_lines && text.find('\n') != std::string_view::npos;
  std::string out = lines ? "\"\"\"\n" : "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      out += {'\\', c};
    } else if ((code < 0x20 && !(lines && c == '\n')) || code == 0x7F) {
      out += fmt::format("\\u{:04X}", code);
    } else {
      out += c;
    }
  }
  return out + (lines ? R"(""")" : "\"");
}

std::string print_key(std::string_view key) {
  const bool bare = !key.empty() && std::ranges::all_of(key, [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-');
  });
  return bare ? std::string(key) : print_string(key, false);
}

std::string print_section(const std::string& header, const Value& table) {
  std::string out = header + "\n";
  for (const Entry& entry : table.entries()) {
    out += print_key(entry.key) + " = " + print_value(entry.value) + "\n";
  }
  return out;
}

}  // namespace

std::string print_value(const Value& value) {
  std::vector<std::string> items;
  if (const auto* table = value.as<Value::Table>()) {
    for (const Entry& entry : *table) {
      items.push_back(print_key(entry.key) + " = " + print_value(entry.value));
    }
    return "{ " + join(items) + " }";
  }
  if (const auto* array = value.as<Value::Array>()) {
    for (const Value& item : *array) {
      items.push_back(print_value(item));
    }
    return "[" + join(items) + "]";
  }
  if (const auto* text = value.as<std::string>()) {
    return print_string(*text, true);
  }
  if (const auto* real = value.as<double>()) {
    return fmt::format("{}", *real);
  }
  if (const auto* whole = value.as<std::int64_t>()) {
    return std::to_string(*whole);
  }
  return std::get<bool>(value.data) ? "true" : "false";
}

std::string print_toml(const Value& document) {
  std::vector<std::string> sections;
  for (const Entry& entry : document.entries()) {
    if (const auto* array = entry.value.as<Value::Array>()) {
      for (const Value& item : *array) {
        sections.push_back(print_section("[[" + print_key(entry.key) + "]]", item));
      }
    } else {
      sections.push_back(print_section("[" + print_key(entry.key) + "]", entry.value));
    }
  }
  return join(sections, "\n");
}

}  // namespace chaosweep
