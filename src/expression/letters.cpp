#include "expression/letters.hpp"

#include "input/text.hpp"

namespace chaosweep {
namespace {

// In the order of Unicode's block Mathematical Alphanumeric Symbols.
constexpr char32_t first_italic_latin = 0x1D434;
constexpr std::string_view latin = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr char32_t first_italic_greek = 0x1D6E2;
constexpr std::string_view greek_capitals = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ";
constexpr char32_t first_italic_small_greek = 0x1D6FC;
constexpr std::string_view greek = "αβγδεζηθικλμνξοπρςστυφχψω";
constexpr char32_t first_italic_variant = 0x1D716;
constexpr std::string_view variants = "ϵϑϰϕϱϖ";

struct Alphabet {
  char32_t first;
  std::string_view plain;
  std::size_t bytes_each;
};

std::string_view plain_letter(char32_t code, std::string_view written) {
  for (const auto& [first, plain, each] :
       {Alphabet{first_italic_latin, latin, 1}, Alphabet{first_italic_greek, greek_capitals, 2},
        Alphabet{first_italic_small_greek, greek, 2}, Alphabet{first_italic_variant, variants, 2},
        Alphabet{U'ℎ', "h", 1}, Alphabet{U'\u00B5', "\u03BC", 2}}) {
    if (code >= first && (code - first) * each < plain.size()) {
      return plain.substr((code - first) * each, each);
    }
  }
  return written;
}

}  // namespace

bool is_digit(char32_t c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char32_t c) {
  const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  if (c < 0x80) {
    return within('a', 'z') || within('A', 'Z') || c == '_';
  }
  const bool alphabets = within(0xC0, 0x2AF) || within(0x370, 0x1FFF);
  return (alphabets && c != U'×' && c != U'÷') || c == U'µ' || within(0x2100, 0x214F) ||
         within(0x3040, 0xD7FF) || within(0x1D400, 0x1D7CB);
}

bool continues_name(char32_t c) {
  const bool subscript = c >= 0x2080 && c <= 0x209C;
  return is_letter(c) || is_digit(c) || subscript;
}

bool is_space(char32_t c) {
  return (c >= 0x2000 && c <= 0x200B) ||
         std::u32string_view(U" \t\r\n\u00A0\u202F\u205F\u2061\u3000\uFEFF").find(c) !=
             std::u32string_view::npos;
}

int primes_in(char32_t c) {
  if (c == '\'' || c == U'′' || c == U'’' || c == U'´' || c == U'\u0307') {
    return 1;
  }
  return c == U'″' || c == U'”' || c == U'\u0308' ? 2 : (c == U'‴' ? 3 : 0);
}

std::string plain_letters(std::string_view name) {
  std::string plain;
  for (std::size_t position = 0; position < name.size();) {
    const std::size_t start = position;
    const char32_t code = next_code_point(name, position);
    const std::string_view written = name.substr(start, position - start);
    plain += code < 0x80 ? written : plain_letter(code, written);
  }
  return plain;
}

}  // namespace chaosweep
