// A TOML value that remembers the order of its keys and where it was written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace chaosweep {

/// A location in the input, for messages.
struct Where {
  std::string source;
  int line = 0;  ///< From 1; 0 if unknown.
};

/// Throws an InputError that begins with the file and the line.
[[noreturn]] void refuse(const Where& where, const std::string& message);

struct Entry;

struct Value {
  using Array = std::vector<Value>;
  using Table = std::vector<Entry>;

  std::variant<Table, Array, std::string, double, std::int64_t, bool> data;
  Where where = {};

  template <class T>
  const T* as() const {
    return std::get_if<T>(&data);
  }

  // These four are for tables.
  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  /// Replaces the key's value, or adds it at the end.
  Value& set(std::string_view key, Value value);
  void erase(std::string_view key);

  const Table& entries() const { return std::get<Table>(data); }
  Table& entries() { return std::get<Table>(data); }
};

struct Entry {
  std::string key;
  Value value;
};

Value text_value(std::string text);
Value whole_value(std::int64_t number);

}  // namespace chaosweep
