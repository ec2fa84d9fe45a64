#include "input/value.hpp"

#include <algorithm>
#include <utility>

#include "chaosweep/error.hpp"
#include "input/text.hpp"

namespace chaosweep {

void refuse(const Where& where, const std::string& message) {
  std::string place = where.source;
  if (where.line > 0) {
    place += ":" + std::to_string(where.line);
  }
  // Whatever a message has taken from a file, it sends no control character to a terminal.
  std::vector<std::string> lines;
  for (const std::string_view line : split(message, '\n')) {
    lines.push_back(excerpt(line, line.size()));
  }
  throw InputError((place.empty() ? "" : place + ": ") + join(lines, "\n"));
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Entry::key);
  return found == entries().end() ? nullptr : &found->value;
}

Value* Value::find(std::string_view key) {
  const auto found = std::ranges::find(entries(), key, &Entry::key);
  return found == entries().end() ? nullptr : &found->value;
}

Value& Value::set(std::string_view key, Value value) {
  if (Value* old = find(key)) {
    return *old = std::move(value);
  }
  entries().push_back({std::string(key), std::move(value)});
  return entries().back().value;
}

void Value::erase(std::string_view key) {
  std::erase_if(entries(), [&](const Entry& entry) { return entry.key == key; });
}

Value text_value(std::string text) {
  return {std::move(text)};
}

Value whole_value(std::int64_t number) {
  return {number};
}

}  // namespace chaosweep
