// A table of numbers under a header, as spreadsheets and scripts save it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/value.hpp"

namespace chaosweep {

/// `print_csv` writes at most 25 bytes per number, so its output is always within `max_csv_mib`.
inline constexpr std::size_t max_csv_cells = 4'000'000;
inline constexpr std::size_t max_csv_mib = 100;

struct CsvOptions {
  char decimal = 0;                  ///< '.' or ','; 0 to infer it from the numbers.
  std::vector<std::string> columns;  ///< The columns to read; if empty, all numeric ones.
  /// Refuses a last row that holds the sums of the others, even with no label. A stored job's
  /// points have been accepted before, and are not tested.
  bool may_end_in_sums = false;
};

struct CsvTable {
  std::vector<std::string> names;
  std::vector<double> numbers;  ///< Row by row.
  Where header;
  /// Columns that were skipped because they hold no numbers, such as remarks, each with the reason.
  std::vector<Entry> left_out = {};
};

/// `first` is the location of the text's first line, for messages. Ambiguous input is refused.
CsvTable parse_csv(std::string_view text, const Where& first, const CsvOptions& options);

/// Plain CSV that reads back to the same bits. The names must need no quotes.
std::string print_csv(const CsvTable& table);

}  // namespace chaosweep
