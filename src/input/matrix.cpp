#include "input/matrix.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "input/csv_rows.hpp"
#include "input/decimal_marks.hpp"
#include "input/number.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

/// The first of the usual separators that the first row with numbers holds.
char separator_of(std::string_view text) {
  for (const char separator : {';', '\t', ','}) {
    Rows rows(text, separator);
    Row row;
    while (rows.next(row) && row.comment) {
    }
    if (row.cells.size() > 1) {
      return separator;
    }
  }
  return ' ';
}

}  // namespace

Value parse_matrix(std::string_view text, const Where& first) {
  const char separator = separator_of(text);
  DecimalMarks marks(first, 0);
  Rows rows(text, separator);
  Value::Array matrix;
  std::size_t width = 0;
  const auto is_number = [](std::string_view cell) {
    return read_number(cell) || read_number(cell, ',');
  };
  for (Row row; rows.next(row);) {
    const Where where = place_of(first, row.line);
    if (row.comment || (matrix.empty() && std::ranges::none_of(row.cells, is_number))) {
      continue;
    }
    width = matrix.empty() ? row.cells.size() : width;
    if (row.cells.size() != width || width > max_cells) {
      refuse(
          where,
          fmt::format("the matrix has the wrong shape: this row has {} cells, and the first has {}",
                      row.cells.size(), width));
    }
    Value::Array numbers;
    for (const std::string_view cell : row.cells) {
      const std::optional<double> number = marks.read(cell, row.line);
      if (!number) {
        refuse(where, quote(cell) + " is not a number");
      }
      numbers.push_back({*number, where});
    }
    matrix.push_back(width == 1 ? numbers[0] : Value{std::move(numbers), where});
  }
  if (matrix.empty()) {
    refuse(first, "the file has no numbers");
  }
  marks.check(separator);
  return matrix.size() == 1 && width > 1 ? matrix[0] : Value{std::move(matrix), first};
}

}  // namespace chaosweep
