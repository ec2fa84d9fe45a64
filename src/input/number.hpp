// Numbers as spreadsheets and other programs print them.
#pragma once

#include <optional>
#include <string_view>

namespace chaosweep {

/// The finite number that the whole text spells, if `decimal` ('.' or ',') is its decimal mark.
/// Thousands may be set apart by the other mark, a space or an apostrophe.
std::optional<double> read_number(std::string_view text, char decimal = '.');

}  // namespace chaosweep
