// Whether a table's numbers have a decimal point or a comma, judged from all of them.
#pragma once

#include <optional>
#include <string_view>

#include "input/value.hpp"

namespace chaosweep {

class DecimalMarks {
 public:
  /// `first` is the place of the table's first line, and `decimal` is its mark, or 0 if unknown.
  DecimalMarks(const Where& first, char decimal) : first_(first), decimal_(decimal) {}

  /// The cell's number, if it is one. A mark that could be either counts as the decimal one.
  std::optional<double> read(std::string_view cell, int line);

  /// Refuses a table whose marks `read` may have mistaken.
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
