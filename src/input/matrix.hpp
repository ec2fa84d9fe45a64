// A list or a matrix of numbers in a CSV file.
#pragma once

#include <string_view>

#include "input/value.hpp"

namespace chaosweep {

/// A list of numbers for one row or one column, and else a list of rows. A first row of names is
/// passed over. `first` is the location of the text's first line.
Value parse_matrix(std::string_view text, const Where& first);

}  // namespace chaosweep
