#include "input/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "input/csv_rows.hpp"
#include "input/number.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

Where place_of(const Where& first, int line) {
  return {first.source, first.line > 0 ? first.line + line : 0};
}

/// Reads cells, and keeps what they show of the decimal mark.
class Numbers {
 public:
  Numbers(const Where& first, char decimal) : first_(first), decimal_(decimal) {}

  std::optional<double> read(std::string_view cell, int line) {
    if (decimal_ != 0) {
      return read_number(cell, decimal_);
    }
    const std::optional<double> with_point = read_number(cell, '.');
    if (with_point && point_.certain && cell.find(',') == std::string_view::npos) {
      return with_point;
    }
    const std::optional<double> with_comma = read_number(cell, ',');
    if (with_point == with_comma) {
      return with_point;
    }
    const bool doubtful = with_point && with_comma;
    const bool comma = doubtful ? cell.find(',') != std::string_view::npos : !with_point;
    Mark& mark = comma ? comma_ : point_;
    std::optional<Example>& example = doubtful ? mark.doubtful : mark.certain;
    example = example.value_or(Example{cell, line});
    return comma ? with_comma : with_point;
  }

  /// Refuses a table whose marks `read` may have mistaken.
  void check(char separator) const {
    if (point_.certain && comma_.certain) {
      const auto [earlier, later] = std::minmax(*point_.certain, *comma_.certain);
      refuse(place_of(first_, later.line),
             fmt::format("{} and {} have different decimal marks; write all numbers alike",
                         quote(earlier.cell), quote(later.cell)));
    }
    // Semicolons are the separator where the decimal mark is a comma.
    const bool point_is_likely = point_.certain || (!comma_.certain && separator != ';');
    for (const auto& [mark, likely] :
         {std::pair{comma_, comma_.certain.has_value()}, std::pair{point_, point_is_likely}}) {
      if (mark.doubtful && !likely) {
        refuse(place_of(first_, mark.doubtful->line),
               quote(mark.doubtful->cell) +
                   R"( is ambiguous: its mark may stand before decimals or thousands; name the )"
                   R"(decimal mark with decimal = "," or decimal = "." in [points])");
      }
    }
  }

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

/// The places of the columns to read.
std::vector<std::size_t> choose_columns(const Row& header, const Where& where,
                                        const std::vector<std::string>& wanted) {
  if (header.cells.size() > max_cells) {
    refuse(where, fmt::format("the header has more than the limit of {} columns", max_cells));
  }
  std::vector<std::pair<std::string_view, std::size_t>> sorted;
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    if (!header.cells[i].empty()) {
      sorted.emplace_back(header.cells[i], i);
    }
  }
  std::vector<std::string_view> names(wanted.begin(), wanted.end());
  for (std::size_t i = 0; wanted.empty() && i < sorted.size(); ++i) {
    names.push_back(sorted[i].first);
  }
  std::ranges::sort(sorted);
  std::vector<std::size_t> places;
  for (const std::string_view name : names) {
    const auto found = std::ranges::lower_bound(sorted, std::pair{name, std::size_t{0}});
    if (found == sorted.end() || found->first != name) {
      refuse(where, "there is no column " + quote(name) +
                        suggestion(name, {header.cells.begin(), header.cells.end()}));
    }
    if (found + 1 != sorted.end() && found[1].first == name) {
      refuse(where, "two columns are called " + quote(name));
    }
    places.push_back(found->second);
  }
  return places;
}

/// Refuses a row whose cells may stand under the wrong names, or under none.
void check_shape(const Row& row, const Header& header, const Where& first, bool reads_all) {
  const std::vector<std::string_view>& names = header.row.cells;
  if (row.cells.size() > names.size() ||
      (row.cells.size() < names.size() && header.separator == ' ')) {
    refuse(place_of(first, row.line),
           fmt::format("the header has {} cells, and this row has {}{}", names.size(),
                       row.cells.size() > names.size() ? "more" : "fewer",
                       header.separator == ','
                           ? "; decimal commas need quotes, or semicolons between the cells"
                           : ""));
  }
  for (std::size_t i = 0; reads_all && i < row.cells.size(); ++i) {
    // pandas and R number the rows in a first column without a name.
    if (names[i].empty() && !row.cells[i].empty() &&
        (i > 0 || row.cells[i].find_first_not_of("0123456789") != std::string_view::npos)) {
      refuse(place_of(first, row.line), quote(row.cells[i]) + " is in a column without a name");
    }
  }
}

std::string why_no_number(std::string_view cell, std::string_view name, char decimal) {
  if (cell.empty()) {
    return "this row has no value for " + quote(name);
  }
  const std::string what = quote(cell) + " in the column " + quote(name);
  if (decimal != 0 && read_number(cell, decimal == '.' ? ',' : '.')) {
    return fmt::format(R"({} does not agree with decimal = "{}")", what, decimal);
  }
  return what + " is not a finite number; mend the row, or leave the column out by listing the " +
         "others in `columns`";
}

}  // namespace

CsvTable parse_csv(std::string_view text, const Where& first, const CsvOptions& options) {
  const std::optional<Header> header = find_header(text);
  if (!header) {
    refuse({first.source}, trim(text).empty() ? "the table of points is empty"
                                              : "there is no header; a line above the numbers must "
                                                "name the columns, such as phi,phi_dot");
  }
  CsvTable table{.names = {}, .numbers = {}, .header = place_of(first, header->row.line)};
  const std::vector<std::size_t> places =
      choose_columns(header->row, table.header, options.columns);
  for (const std::size_t place : places) {
    table.names.emplace_back(header->row.cells[place]);
  }
  Numbers numbers(first, options.decimal);
  Rows rows(text, header->separator);
  for (Row row; rows.next(row);) {
    if (row.line <= header->row.line || row.comment) {
      continue;
    }
    check_shape(row, *header, first, options.columns.empty());
    if (table.numbers.size() + places.size() > max_csv_numbers) {
      refuse({first.source},
             fmt::format("the table has more than the limit of {} numbers", max_csv_numbers));
    }
    for (const std::size_t place : places) {
      const std::string_view cell = place < row.cells.size() ? row.cells[place] : "";
      const std::optional<double> number = numbers.read(cell, row.line);
      if (!number) {
        refuse(place_of(first, row.line),
               why_no_number(cell, header->row.cells[place], options.decimal));
      }
      table.numbers.push_back(*number);
    }
  }
  if (table.numbers.empty()) {
    refuse(table.header, "there are no rows of numbers under a header that names the columns");
  }
  numbers.check(header->separator);
  return table;
}

std::string print_csv(const CsvTable& table) {
  std::string text = join(table.names, ",") + "\n";
  std::array<char, 32> digits{};
  for (std::size_t i = 0; i < table.numbers.size(); ++i) {
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), table.numbers[i]).ptr);
    text += (i + 1) % table.names.size() == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace chaosweep
