#include "input/reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "input/text.hpp"
#include "input/toml.hpp"

namespace chaosweep {

void check_keys(const Value& table, const std::string& name, const std::vector<std::string>& known,
                std::string_view what) {
  for (const Entry& entry : table_of(table, name)) {
    if (std::ranges::find(known, entry.key) == known.end()) {
      refuse(entry.value.where, fmt::format("unknown {} {} in {}{}", what, quote(entry.key), name,
                                            suggestion(entry.key, known)));
    }
  }
}

const Value::Table& table_of(const Value& value, std::string_view name) {
  if (value.as<Value::Table>() == nullptr) {
    refuse(value.where, std::string(name) + " must be a table, not " + quote(print_value(value)));
  }
  return value.entries();
}

const std::string& text_of(const Value& value, std::string_view name) {
  if (value.as<std::string>() == nullptr) {
    refuse(value.where,
           std::string(name) + " must be text in quotes, not " + quote(print_value(value)));
  }
  return *value.as<std::string>();
}

Value::Array list_of(const Value& value) {
  const auto* array = value.as<Value::Array>();
  return array != nullptr ? *array : Value::Array{value};
}

std::int64_t count_of(const Value& value, const std::string& name, std::int64_t least,
                      std::int64_t most) {
  const auto* whole = value.as<std::int64_t>();
  const auto* real = value.as<double>();
  if (whole == nullptr && (real == nullptr || *real != std::floor(*real))) {
    refuse(value.where, name + " must be a whole number, not " + quote(print_value(value)));
  }
  const double size = whole != nullptr ? static_cast<double>(*whole) : *real;
  if (size < static_cast<double>(least)) {
    refuse(value.where, fmt::format("{} must be at least {}, not {}", name, least, size));
  }
  if (size > static_cast<double>(most)) {
    refuse(value.where, fmt::format("{} is {}, more than the limit of {}", name, size, most));
  }
  return whole != nullptr ? *whole : static_cast<std::int64_t>(*real);
}

Reader::Reader(Value& table, std::string name, std::span<const Key> keys)
    : table_(table), name_(std::move(name)) {
  for (const Key& key : keys) {
    keys_.emplace_back(key.name);
  }
  check_keys(table_, name_, keys_);
  sort_keys();
}

std::string Reader::name(std::string_view key) const {
  return quote(key) + " in " + name_;
}

Value Reader::require(std::string_view key) const {
  if (find(key) == nullptr) {
    refuse(where(), name_ + " needs " + quote(key));
  }
  return *find(key);
}

Value Reader::get(std::string_view key, Value fallback) {
  if (find(key) == nullptr) {
    fallback.where = where();
    table_.set(key, std::move(fallback));
    sort_keys();
  }
  return *find(key);
}

std::int64_t Reader::count(std::string_view key, std::int64_t fallback, std::int64_t least,
                           std::int64_t most) {
  return count_of(get(key, whole_value(fallback)), name(key), least, most);
}

std::size_t Reader::choice(std::string_view key, const std::vector<std::string>& choices) {
  const Value value = get(key, text_value(choices.front()));
  const std::string& text = text_of(value, name(key));
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    refuse(value.where,
           "unknown value " + quote(text) + " of " + name(key) + suggestion(text, choices));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

bool Reader::flag(std::string_view key, bool fallback) {
  const Value value = get(key, {fallback});
  if (value.as<bool>() == nullptr) {
    refuse(value.where, name(key) + " must be true or false, not " + quote(print_value(value)));
  }
  return *value.as<bool>();
}

/// Two jobs that differ only in the order of such keys are the same job.
void Reader::sort_keys() {
  std::ranges::sort(table_.entries(), {}, [&](const Entry& entry) {
    return std::ranges::find(keys_, entry.key) - keys_.begin();
  });
}

}  // namespace chaosweep
