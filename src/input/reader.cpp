#include "input/reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "input/number.hpp"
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

Value::Table entries_of(const Value& document, const std::string& name) {
  const Value* table = document.find(name);
  return table == nullptr ? Value::Table() : table_of(*table, "[" + name + "]");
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
  const auto* text = value.as<std::string>();
  std::optional<double> size;
  if (whole != nullptr) {
    size = static_cast<double>(*whole);
  } else if (value.as<double>() != nullptr) {
    size = *value.as<double>();
  } else if (text != nullptr && (text->find_first_of(".,") == std::string::npos ||
                                 read_number(trim(*text), ',') == std::nullopt)) {
    // In quotes, "1.000" and "1,000" may each mean one or a thousand.
    size = read_number(trim(*text));
  }
  if (!size || *size != std::floor(*size)) {
    refuse(value.where, name + " must be a whole number, not " + quote(print_value(value)));
  }
  if (*size < static_cast<double>(least)) {
    refuse(value.where, fmt::format("{} must be at least {}, not {}", name, least, *size));
  }
  // Above 2^53 a double cannot hold every integer.
  const double limit = std::min(static_cast<double>(most), whole != nullptr ? 0x1p63 : 0x1p53);
  if (*size > limit) {
    refuse(value.where, fmt::format("{} is {}, more than the limit of {}", name, *size,
                                    std::min(most, std::int64_t{1} << 53)));
  }
  return whole != nullptr ? *whole : static_cast<std::int64_t>(*size);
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

Value::Array Reader::items(std::string_view key) const {
  return find(key) == nullptr ? Value::Array() : list_of(*find(key));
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
  const std::int64_t number = count_of(get(key, whole_value(fallback)), name(key), least, most);
  if (find(key)->as<std::string>() != nullptr) {
    table_.find(key)->data = number;
  }
  return number;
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
  const auto* text = value.as<std::string>();
  if (text != nullptr && (*text == "true" || *text == "false")) {
    table_.find(key)->data = *text == "true";
  } else if (value.as<bool>() == nullptr) {
    refuse(value.where, name(key) + " must be true or false, not " + quote(print_value(value)));
  }
  return *find(key)->as<bool>();
}

/// Puts the keys in their declared order, so that the order of writing does not change the stored
/// job.
void Reader::sort_keys() {
  std::ranges::sort(table_.entries(), {}, [&](const Entry& entry) {
    return std::ranges::find(keys_, entry.key) - keys_.begin();
  });
}

}  // namespace chaosweep
