// Converts between JSON and the Value type that job files are read into, so that the same code
// handles a job from the page and a job from a file.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>

#include "input/value.hpp"

namespace chaosweep::explorer {

/// Parses a JSON object. Each value's location is the path of its keys, such as "model.equations".
/// Line numbers count from the beginning of each string.
Value parse_json(std::string_view text);

/// On one line. A number that is not finite becomes null.
std::string print_json(const Value& value);

inline Value object(Value::Table entries) {
  return {std::move(entries)};
}

/// An array with what `make` returns for each item.
template <class Items, class Make = std::identity>
Value array(const Items& items, Make make = {}) {
  Value::Array values;
  std::ranges::transform(items, std::back_inserter(values),
                         [&](const auto& item) { return Value{std::invoke(make, item)}; });
  return {std::move(values)};
}

}  // namespace chaosweep::explorer
