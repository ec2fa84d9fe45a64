// Infers from all of a table's cells whether its decimal mark is a point or a comma.
#pragma once

#include <optional>
#include <string_view>

#include "input/value.hpp"

namespace chaosweep {

class DecimalMarks {
 public:
  /// `first` is the location of the table's first line. `decimal` is '.', ',' or 0 if unknown.
  DecimalMarks(const Where& first, char decimal) : first_(first), decimal_(decimal) {}

  /// The cell's number, if it is one. An ambiguous mark, as in 1,234, is read as the decimal mark.
  std::optional<double> read(std::string_view cell, int line);

  /// Call after the last cell. Refuses a table with mixed marks, or with an ambiguous number that
  /// no other cell resolves.
  void check(char separator) const;

 private:
  struct Example {
    std::string_view cell;
    int line;

    bool operator<(const Example& other) const { return line < other.line; }
  };
  struct Mark {
    std::optional<Example> certain;   ///< Such as 0,5.
    std::optional<Example> doubtful;  ///< Such as 1,234.
  };

  const Where& first_;
  char decimal_;
  Mark point_;
  Mark comma_;
};

}  // namespace chaosweep
