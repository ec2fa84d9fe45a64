// The characters of expressions, in the forms that papers print.
#pragma once

#include <string>
#include <string_view>

namespace chaosweep {

bool is_digit(char32_t c);
bool is_letter(char32_t c);
bool continues_name(char32_t c);
bool is_space(char32_t c);

/// A dot or two above a name count as primes.
int primes_in(char32_t c);

/// The name with ordinary letters for the italic ones of a PDF file, and mu for the micro sign.
std::string plain_letters(std::string_view name);

}  // namespace chaosweep
