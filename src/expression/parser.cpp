#include "expression/parser.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "chaosweep/error.hpp"
#include "input/text.hpp"
#include "input/toml.hpp"

namespace chaosweep {
namespace {

const std::map<std::string, Op, std::less<>>& functions() {
  static const auto table = [] {
    std::map<std::string, Op, std::less<>> known{{"ln", Op::log},        {"arcsin", Op::asin},
                                                 {"arccos", Op::acos},   {"arctan", Op::atan},
                                                 {"arctan2", Op::atan2}, {"sgn", Op::sign}};
    for (const Op op : {Op::sqrt,  Op::sin,  Op::cos,  Op::tan,   Op::asin, Op::acos, Op::atan,
                        Op::atan2, Op::sinh, Op::cosh, Op::tanh,  Op::exp,  Op::log,  Op::abs,
                        Op::sign,  Op::min,  Op::max,  Op::floor, Op::mod,  Op::pow,  Op::ellipk}) {
      known.emplace(name_of(op), op);
    }
    return known;
  }();
  return table;
}

/// A token's text, shortened for a message.
std::string shown(const Token& token) {
  constexpr std::size_t most = 30;
  return excerpt(token.text.substr(0, most)) + (token.text.size() > most ? "..." : "") +
         std::string(std::min(token.primes, 3), '\'');
}

class Parser {
 public:
  Parser(std::span<const Token> tokens, const Source& source, const Vocabulary& words)
      : tokens_(tokens), source_(source), words_(words) {}

  Expr whole() {
    const Expr result = sum();
    if (next_ < tokens_.size()) {
      refuse_leftover();
    }
    return result;
  }

 private:
  bool take(std::string_view symbol) {
    const bool found = next_ < tokens_.size() && tokens_[next_].is(symbol);
    next_ += found ? 1 : 0;
    return found;
  }

  Expr sum() {
    Expr result = product();
    for (;;) {
      if (take("+")) {
        result = result + product();
      } else if (take("-")) {
        result = result - product();
      } else {
        return result;
      }
    }
  }

  Expr product() {
    Expr result = factor();
    for (;;) {
      if (take("*")) {
        result = result * factor();
      } else if (take("/")) {
        result = result / factor();
      } else {
        return result;
      }
    }
  }

  /// A power binds more tightly than a unary sign, and is right-associative.
  Expr factor() {
    if (depth_++ > max_nesting) {
      source_.refuse(fmt::format("nesting is deeper than the limit of {}", max_nesting));
    }
    Expr result;
    if (take("-")) {
      result = -factor();
    } else if (take("+")) {
      result = factor();
    } else {
      result = atom();
      result = take("^") ? call(Op::pow, result, words_.exponent(factor())) : result;
    }
    --depth_;
    return result;
  }

  Expr atom() {
    if (next_ == tokens_.size()) {
      source_.refuse(tokens_.empty()
                         ? "syntax error: an expression is missing"
                         : "syntax error: a value must follow `" + shown(tokens_.back()) + "`");
    }
    const Token& token = tokens_[next_++];
    if (token.kind == Token::Kind::number) {
      return words_.graph.number(token.value);
    }
    if (token.is("(")) {
      return closed(sum());
    }
    if (token.kind == Token::Kind::symbol) {
      source_.refuse("syntax error: expected a number, a name or a bracket, not `" + token.text +
                     "`");
    }
    if (is_function(token.text)) {
      return function(token);
    }
    if (next_ < tokens_.size() && tokens_[next_].is("(")) {
      return of_time(token);
    }
    return primed(name(token.text), token);
  }

  /// Reads x(t) as x, if x depends on time. Any other call is refused as an unknown function.
  Expr of_time(const Token& token) {
    const std::span<const Token> call = tokens_.subspan(next_);
    if (call.size() < 3 || call[1].text != "t" || call[1].primes > 0 || !call[2].is(")") ||
        token.text == "t") {
      refuse_call(token);
    }
    Expr value;
    try {
      value = name(token.text);
    } catch (const InputError&) {
      refuse_call(token);
    }
    if (!value.varies()) {
      refuse_call(token);
    }
    next_ += 3;
    return primed(value, call[2]);
  }

  Expr name(const std::string& text) const {
    if (text == "pi" || text == "deg") {
      return words_.graph.number(text == "pi" ? std::numbers::pi : std::numbers::pi / 180);
    }
    return text == "t" ? words_.graph.leaf(Op::time) : words_.look_up(text, source_);
  }

  Expr primed(Expr value, const Token& token) const {
    constexpr int most_primes = 8;
    if (token.primes > most_primes) {
      source_.refuse(fmt::format("a derivative's order is above the limit of {}", most_primes));
    }
    for (int i = 0; i < token.primes; ++i) {
      value = words_.prime(value, source_);
    }
    return value;
  }

  Expr closed(Expr inner) {
    if (!take(")")) {
      if (next_ < tokens_.size()) {
        refuse_leftover();
      }
      source_.refuse("syntax error: a `(` is never closed");
    }
    return primed(inner, tokens_[next_ - 1]);
  }

  Expr function(const Token& token) {
    const Op op = functions().at(token.text);
    if (op == Op::ellipk && !words_.allows_ellipk) {
      source_.refuse("`ellipk` may be used only in [theory]");
    }
    if (token.primes > 0 || !take("(")) {
      const bool named = next_ < tokens_.size() && tokens_[next_].kind == Token::Kind::name;
      const bool power = next_ < tokens_.size() && tokens_[next_].is("^");
      source_.refuse(fmt::format("`{0}` needs brackets around its argument: write {0}({1}){2}",
                                 token.text, named ? shown(tokens_[next_]) : "x",
                                 power ? "^2" : ""));
    }
    std::vector<Expr> arguments{sum()};
    while (take(",")) {
      arguments.push_back(sum());
    }
    const bool any_number = (op == Op::min || op == Op::max) && arguments.size() > 2;
    if (std::ssize(arguments) != arity(op) && !any_number) {
      source_.refuse(fmt::format(
          "`{}` takes {} argument{}, not {}{}", token.text, arity(op), arity(op) == 1 ? "" : "s",
          arguments.size(), arity(op) == 1 ? "; numbers have a decimal point, not a comma" : ""));
    }
    Expr result = arity(op) == 1 ? call(op, arguments[0]) : arguments[0];
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      result = call(op, result, op == Op::pow ? words_.exponent(arguments[i]) : arguments[i]);
    }
    return closed(result);
  }

  [[noreturn]] void refuse_call(const Token& token) const {
    std::vector<std::string> known;
    for (const auto& [spelling, op] : functions()) {
      if (spelling == name_of(op)) {
        known.push_back(spelling);
      }
    }
    source_.refuse(fmt::format("unknown function `{0}`{1} (to multiply, write {0}*(...))",
                               shown(token), suggestion(token.text, known)));
  }

  [[noreturn]] void refuse_leftover() const {
    const Token& before = tokens_[next_ - 1];
    const Token& token = tokens_[next_];
    if (token.is(",") && before.kind == Token::Kind::number) {
      source_.refuse("syntax error at a comma; write numbers with a decimal point");
    }
    if (token.kind == Token::Kind::symbol && !token.is("(")) {
      source_.refuse("syntax error: unexpected `" + token.text + "`" +
                     (token.is(";") ? "; write one equation a line" : ""));
    }
    source_.refuse(fmt::format("syntax error: an operator is missing; to multiply, write {}*{}",
                               shown(before), shown(token)));
  }

  std::span<const Token> tokens_;
  const Source& source_;
  const Vocabulary& words_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

Expr parse_expression(std::span<const Token> tokens, const Source& source,
                      const Vocabulary& words) {
  return Parser(tokens, source, words).whole();
}

Comparison parse_comparison(std::span<const Token> tokens, const Source& source,
                            const Vocabulary& words) {
  const auto is_relation = [](const Token& token) {
    return token.kind == Token::Kind::symbol && token.text.find_first_of("=<>") == 0;
  };
  if (std::ranges::count_if(tokens, is_relation) != 1) {
    source.refuse("expected two sides with one of = < > <= >= between them");
  }
  const auto middle = std::ranges::find_if(tokens, is_relation);
  const Expr left = parse_expression({tokens.begin(), middle}, source, words);
  return {left, middle->text, parse_expression({middle + 1, tokens.end()}, source, words)};
}

bool is_function(std::string_view name) {
  return functions().contains(name);
}

bool is_reserved(std::string_view name) {
  return name == "t" || name == "pi" || name == "π" || name == "deg" || is_function(name);
}

}  // namespace chaosweep
