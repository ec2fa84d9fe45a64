// Numbers as spreadsheets and other programs print them.
#pragma once

#include <optional>
#include <string_view>

namespace chaosweep {

/// Parses the whole text as a finite number, with `decimal` ('.' or ',') as the decimal mark.
/// Thousands may be separated by the other mark, a space or an apostrophe.
std::optional<double> read_number(std::string_view text, char decimal = '.');

}  // namespace chaosweep
