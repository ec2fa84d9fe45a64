// Typed access to a table's keys. Defaults are written into the table as they are used, so that
// the job stored in a result has every value that the run used.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "input/value.hpp"

namespace chaosweep {

struct Key {
  std::string_view name;
  std::string_view help;
};

/// Refuses a value that is not a table, or has a key outside `known`. `what` is "key" or "table".
void check_keys(const Value& table, const std::string& name, const std::vector<std::string>& known,
                std::string_view what = "key");

const Value::Table& table_of(const Value& value, std::string_view name);
/// The entries of a table in a document; none if it has no such table.
Value::Table entries_of(const Value& document, const std::string& name);
const std::string& text_of(const Value& value, std::string_view name);

/// A list; a single value counts as a list of one.
Value::Array list_of(const Value& value);

/// An integer from `least` to `most`, inclusive. It may be written as a real or in quotes.
std::int64_t count_of(const Value& value, const std::string& name, std::int64_t least,
                      std::int64_t most);

class Reader {
 public:
  /// `name` is the name of the table in messages, such as "[basins]".
  Reader(Value& table, std::string name, std::span<const Key> keys);

  const Where& where() const { return table_.where; }
  const std::string& name() const { return name_; }
  /// The name of a key in messages, such as "`duration` in [basins]".
  std::string name(std::string_view key) const;

  const Value* find(std::string_view key) const { return table_.find(key); }
  Value require(std::string_view key) const;
  /// The key's list; empty if it is not given.
  Value::Array items(std::string_view key) const;
  Value get(std::string_view key, Value fallback);

  std::int64_t count(std::string_view key, std::int64_t fallback, std::int64_t least,
                     std::int64_t most);
  /// The index of the key's value in `choices`. The first choice is the default.
  std::size_t choice(std::string_view key, const std::vector<std::string>& choices);
  bool flag(std::string_view key, bool fallback);

 private:
  void sort_keys();

  Value& table_;
  std::string name_;
  std::vector<std::string> keys_;
};

}  // namespace chaosweep
