// The tokenizer for expressions, typed in ASCII or pasted from a paper.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/value.hpp"

namespace chaosweep {

struct Token {
  enum class Kind : std::uint8_t { number, name, symbol };

  Kind kind;
  std::string text;  ///< Symbols are normalised: "^" for "**", "-" for a minus sign.
  double value = 0;
  int primes = 0;                     ///< The number of primes after a name or a closing bracket.
  std::vector<Token> subscript = {};  ///< What stands in square brackets after a name.

  bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
};

/// An expression's text with its location, for messages.
struct Source {
  std::string_view text;
  Where where;

  /// Throws an InputError that quotes the expression.
  [[noreturn]] void refuse(const std::string& cause) const;
};

/// Drops comments and a closing semicolon. With `leibniz`, dx/dt and d^2x/dt^2 become x' and x''.
std::vector<Token> tokenize(const Source& source, bool leibniz);

using Tokens = std::span<const Token>;

/// The stretches between the tokens that `separates`, outside round brackets.
std::vector<Tokens> split_at(Tokens tokens, const std::function<bool(const Token&)>& separates);
std::vector<Tokens> split_at(Tokens tokens, std::string_view symbol);

/// Whether the text is one plain name.
bool is_name(std::string_view text);

}  // namespace chaosweep
