// Delimited text as rows of cells, quoted as in RFC 4180, and the search for its header.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "input/value.hpp"

namespace chaosweep {

/// The most cells in a row, which is the number of columns in an Excel sheet.
inline constexpr std::size_t max_cells = 16384;

struct Row {
  /// Unquoted and trimmed, without trailing empty cells. At most `max_cells` + 1 are kept, which is
  /// enough to detect a row that is too long.
  std::vector<std::string_view> cells;
  int line = 0;          ///< From 0.
  bool comment = false;  ///< The row began with # or %, which is not part of any cell.
};

/// The location of a row's `line` in a text that begins at `first`.
inline Where place_of(const Where& first, int line) {
  return {first.source, first.line > 0 ? first.line + line : 0};
}

class Rows {
 public:
  /// A space as the separator stands for any run of blanks.
  Rows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row that is neither blank nor a ruled line. Reuses the memory of `row`.
  bool next(Row& row);

 private:
  void read_row(Row& row);
  std::string_view read_cell();
  void skip_blanks();
  bool ends_cell(char c) const;

  std::string_view rest_;
  char separator_;
  int line_ = 0;
};

struct Header {
  char separator;
  Row row;
};

/// Tries each usual separator, and returns the row of names that has the most numbers under it.
/// Rows above it are ignored as a title. The search ends at the first row that holds only numbers.
std::optional<Header> find_header(std::string_view text);

}  // namespace chaosweep
