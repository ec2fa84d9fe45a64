// JSON as the values that job files are made of, so that a job from the page is a job like any
// other.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>

#include "input/value.hpp"

namespace chaosweep::explorer {

/// Reads an object. Each value's place is the path of its keys, such as "model.equations", and a
/// text counts its own lines.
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
