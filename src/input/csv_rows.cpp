#include "input/csv_rows.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "input/number.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

/// In order of preference. Several can fit equally well; for a single column all do.
constexpr std::string_view separators = "\t;,| ";
/// The search for the header ends after this many rows or bytes.
constexpr std::size_t head_rows = 200;
constexpr std::size_t head_bytes = std::size_t{1} << 18U;

bool is_number(std::string_view cell) {
  return read_number(cell, '.') || read_number(cell, ',');
}

bool is_word(std::string_view cell) {
  return !cell.empty() && cell.find_first_of(separators) == std::string_view::npos;
}

bool is_like_a_name(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, [](unsigned char c) {
    return c > 0x7F || std::isalnum(c) != 0 || c == '_' || c == '\'';
  });
}

/// Whether the cell is empty, part of a line such as -----, or a Markdown code fence.
bool is_ruled_line(std::string_view cell) {
  return cell.empty() || cell.starts_with("```") ||
         (cell.size() >= 3 && cell.find_first_not_of("-=:+|") == std::string_view::npos);
}

/// A comment begins with # or %. A spreadsheet's error value, such as #N/A, #DIV/0! or ####, is not
/// a comment.
bool begins_comment(std::string_view text, char separator) {
  if (!text.starts_with('#')) {
    return text.starts_with('%');
  }
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::string_view cell = line.substr(0, line.find(separator));
  const bool too_wide = separator != ' ' && cell.size() > 1 && cell.size() < line.size() &&
                        cell.find_first_not_of('#') == std::string_view::npos;
  const bool error = is_word(cell) && (cell.ends_with('!') || cell.ends_with('?'));
  return !too_wide && !error && cell != "#N/A" && cell != "#NV";
}

/// What programs print for a value that is missing. A row of these is data, not a header.
bool is_missing_value(std::string_view cell) {
  constexpr auto spellings =
      std::to_array<std::string_view>({"nan", "NaN", "NAN", "NA", "N/A", "n/a", "#N/A", "inf",
                                       "Inf", "-inf", "-Inf", "null", "NULL", "None"});
  return std::ranges::find(spellings, cell) != spellings.end();
}

struct CountedRow {
  Row row;
  std::ptrdiff_t numbers;
  std::ptrdiff_t others;  ///< Cells that are neither numbers nor empty.
};

std::vector<CountedRow> read_head(std::string_view text, char separator) {
  std::vector<CountedRow> head;
  Rows rows(text.substr(0, head_bytes), separator);
  for (Row row; head.size() < head_rows && rows.next(row);) {
    const auto numbers = std::ranges::count_if(
        row.cells, [](std::string_view cell) { return is_number(cell) || is_missing_value(cell); });
    const auto empty = std::ranges::count(row.cells, std::string_view());
    head.push_back({row, numbers, std::ssize(row.cells) - numbers - empty});
  }
  return head;
}

/// How well a row fits as the header of the rows below it. Compared in this order: the most numbers
/// under it in any one row; the fewest other cells in that row; the most names in the header.
using HeaderScore = std::array<std::ptrdiff_t, 3>;

HeaderScore score_header(std::span<const CountedRow> rows) {
  const Row& header = rows[0].row;
  const auto words = std::ranges::count_if(header.cells, is_like_a_name);
  HeaderScore best{0, 0, words};
  for (const CountedRow& below : rows.subspan(1)) {
    if (below.row.comment && !header.comment) {
      continue;
    }
    if (below.row.comment || below.numbers == 0) {
      break;
    }
    const auto under = std::min(below.numbers, std::ssize(header.cells));
    best = std::max(best, {under, under - below.numbers - below.others, words});
  }
  return best;
}

/// Whether `row` holds units, and `above` is the real header. The units are then read as data, and
/// refused with a message.
bool is_header_over_units(const CountedRow& above, const CountedRow& row) {
  const std::vector<std::string_view>& cells = row.row.cells;
  return above.numbers == 0 && above.row.cells.size() == cells.size() && cells.size() > 1 &&
         std::ranges::all_of(above.row.cells, is_like_a_name) &&
         std::ranges::count_if(cells, is_like_a_name) < row.others;
}

}  // namespace

bool Rows::next(Row& row) {
  while (!rest_.empty()) {
    read_row(row);
    if (!std::ranges::all_of(row.cells, is_ruled_line)) {
      return true;
    }
  }
  return false;
}

void Rows::read_row(Row& row) {
  row.cells.clear();
  row.line = line_;
  skip_blanks();
  row.comment = begins_comment(rest_, separator_);
  const std::string_view whole = rest_;
  if (row.comment) {
    // Read only this line, so that an unmatched quote in a comment cannot swallow later rows.
    rest_ = rest_.substr(1, rest_.find('\n'));
  }
  for (bool more = true; more;) {
    const std::string_view cell = read_cell();
    if (row.cells.size() <= max_cells) {
      row.cells.push_back(cell);
    } else if (!cell.empty()) {
      row.cells.back() = cell;
    }
    more = !rest_.empty() && rest_[0] != '\n';
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
  }
  rest_ = whole.substr(static_cast<std::size_t>(rest_.data() - whole.data()));
  ++line_;
  while (!row.cells.empty() && row.cells.back().empty()) {
    row.cells.pop_back();
  }
}

std::string_view Rows::read_cell() {
  skip_blanks();
  std::size_t closing = rest_.starts_with('"') ? rest_.find('"', 1) : std::string_view::npos;
  while (closing != std::string_view::npos && rest_.substr(closing + 1).starts_with('"')) {
    closing = rest_.find('"', closing + 2);
  }
  const std::size_t quoted = closing == std::string_view::npos ? 0 : closing + 1;
  line_ += static_cast<int>(std::ranges::count(rest_.substr(0, quoted), '\n'));
  std::size_t end = quoted;
  while (end < rest_.size() && !ends_cell(rest_[end])) {
    ++end;
  }
  std::string_view cell = trim(rest_.substr(0, end));
  rest_.remove_prefix(end);
  const bool single_quotes = cell.size() >= 2 && cell.front() == '\'' && cell.back() == '\'';
  if ((quoted > 0 && cell.size() == quoted) || single_quotes) {
    cell = trim(cell.substr(1, cell.size() - 2));
  }
  return cell;
}

void Rows::skip_blanks() {
  while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && separator_ != '\t'))) {
    rest_.remove_prefix(1);
  }
}

bool Rows::ends_cell(char c) const {
  return c == '\n' || c == separator_ || (c == '\t' && separator_ == ' ');
}

std::optional<Header> find_header(std::string_view text) {
  std::optional<Header> header;
  HeaderScore best{-1, 0, 0};
  for (const char separator : separators) {
    const std::vector<CountedRow> head = read_head(text, separator);
    for (std::size_t i = 0; i < head.size() && (head[i].others > 0 || head[i].row.comment); ++i) {
      const HeaderScore fit = score_header(std::span(head).subspan(i));
      if (head[i].numbers == 0 && fit > best) {
        best = fit;
        header = Header{separator,
                        head[i > 0 && is_header_over_units(head[i - 1], head[i]) ? i - 1 : i].row};
      }
    }
  }
  return header;
}

}  // namespace chaosweep
