// A table of numbers under a header, as spreadsheets and scripts save it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/value.hpp"

namespace chaosweep {

/// `print_csv` takes at most 25 bytes a number, so what it prints can always be read again.
inline constexpr std::size_t max_csv_cells = 4'000'000;
inline constexpr std::size_t max_csv_mib = 100;

struct CsvOptions {
  char decimal = 0;                  ///< '.' or ','; with 0 the numbers must show which it is.
  std::vector<std::string> columns;  ///< Those to read; if it is empty, all that hold numbers.
};

struct CsvTable {
  std::vector<std::string> names;
  std::vector<double> numbers;  ///< Row by row.
  Where header;
  /// Columns without a single number, such as remarks, and why each is none of numbers.
  std::vector<Entry> left_out = {};
};

/// `first` is the place of the text's first line. Whatever could be read in two ways is refused.
CsvTable parse_csv(std::string_view text, const Where& first, const CsvOptions& options);

/// Plain CSV that reads back to the same bits. The names must need no quotes.
std::string print_csv(const CsvTable& table);

}  // namespace chaosweep
