// Character classes for the tokenizer, including the Unicode forms in text copied from papers.
#pragma once

#include <string>
#include <string_view>

namespace chaosweep {

bool is_digit(char32_t c);
bool is_letter(char32_t c);
bool continues_name(char32_t c);
bool is_space(char32_t c);

/// The order of derivative that a character denotes: a prime, a double prime, or combining dots
/// above a name. 0 for any other character.
int primes_in(char32_t c);

/// Replaces mathematical italic letters, as copied from a PDF file, by ordinary ones, and the micro
/// sign by the Greek mu.
std::string plain_letters(std::string_view name);

}  // namespace chaosweep
