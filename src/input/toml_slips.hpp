// Common mistakes in TOML. Those with an obvious meaning are repaired, and others are explained.
#pragma once

#include <string>
#include <string_view>

namespace chaosweep {

/// Outside strings and comments: quotes keys with non-ASCII letters, replaces typographic spaces
/// and minus signs, puts True and False in lower case, adds the 0 to .5 and 5., and removes
/// Markdown code fences. Line numbers do not change.
std::string repair_toml(std::string_view text);

/// Refuses nesting deeper than `max_nesting`, which could overflow the recursive parser's stack.
void check_nesting(std::string_view text, const std::string& source);

/// A hint to append to a syntax error at this column of the line, or "" if there is none.
std::string syntax_advice(std::string_view line, std::size_t column);

}  // namespace chaosweep
