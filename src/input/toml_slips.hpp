// What people type that is not quite TOML: mended where its meaning is plain, else explained.
#pragma once

#include <string>
#include <string_view>

namespace chaosweep {

/// Outside strings and comments: puts quotes around keys with Greek letters, makes typographic
/// spaces and minus signs plain, lowers True and False, completes .5 and 5., and blanks a Markdown
/// fence. Every line keeps its number.
std::string mend_toml(std::string_view text);

/// Refuses nesting past the limit, which the parser would follow by recursion.
void check_nesting(std::string_view text, const std::string& source);

/// Advice on the slips that people make most, from the line that failed and the column in it.
std::string advice(std::string_view line, std::size_t column);

}  // namespace chaosweep
