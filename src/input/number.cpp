#include "input/number.hpp"

#include <charconv>
#include <cmath>
#include <string>

namespace chaosweep {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') {
    ++count;
  }
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

std::string_view take_sign(std::string_view& text) {
  return !take(text, "+") && (take(text, "-") || take(text, "−") || take(text, "–")) ? "-" : "";
}

/// Consumes the groups of three digits after thousands separators, and appends them to `plain`.
bool take_thousands(std::string_view& text, char decimal, std::string& plain) {
  for (const char* mark : {decimal == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "’"}) {
    if (!text.starts_with(mark)) {
      continue;
    }
    while (take(text, mark)) {
      const std::string_view group = take_digits(text);
      if (group.size() != 3) {
        return false;
      }
      plain += group;
    }
    break;
  }
  return true;
}

std::optional<double> read_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<double> read_number(std::string_view text, char decimal) {
  if (const std::optional<double> value = decimal == '.' ? read_plain(text) : std::nullopt) {
    return value;
  }
  std::string plain(take_sign(text));
  const std::string_view first = take_digits(text);
  plain += first;
  if (!first.empty() && first.size() <= 3 && first[0] != '0' &&
      !take_thousands(text, decimal, plain)) {
    return std::nullopt;
  }
  if (take(text, {&decimal, 1})) {
    plain += '.';
    plain += take_digits(text);
  }
  // Fortran writes the exponent with a D.
  if (take(text, "e") || take(text, "E") || take(text, "d") || take(text, "D")) {
    plain += 'e';
    plain += take_sign(text);
    plain += take_digits(text);
  }
  return text.empty() ? read_plain(plain) : std::nullopt;
}

}  // namespace chaosweep
