// Delimited text as rows of cells, quoted as in RFC 4180, and the search for its header.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "input/value.hpp"

namespace chaosweep {

/// As many as a spreadsheet has.
inline constexpr std::size_t max_cells = 16384;

struct Row {
  /// Without their quotes and outer blanks, up to the last that is not empty. Past `max_cells`,
  /// only one more is kept.
  std::vector<std::string_view> cells;
  int line = 0;          ///< From 0.
  bool comment = false;  ///< It began with # or %, which its cells leave out.
};

/// The place of a row's `line` in a text that begins at `first`.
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

/// The row of words that stands over the most numbers, under any usual separator. What is above it
/// is a title, and is never a row of numbers alone.
std::optional<Header> find_header(std::string_view text);

}  // namespace chaosweep
