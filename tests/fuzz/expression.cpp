#include <fmt/format.h>

#include "expression/derivative.hpp"
#include "expression/formula.hpp"
#include "expression/interval.hpp"
#include "expression/parser.hpp"
#include "fuzz/properties.hpp"

namespace chaosweep::properties {
namespace {

std::string spelled_plainly(const std::vector<Token>& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    text += token.kind == Token::Kind::number ? fmt::format("{}", token.value) : token.text;
    text += token.subscript.empty() ? "" : "[" + spelled_plainly(token.subscript) + "]";
    text += std::string(token.primes, '\'') + " ";
  }
  return text;
}

class AnyName final : public Vocabulary {
 public:
  Graph& graph() const override { return graph_; }
  Expr look_up(const std::string& name, const Source& /*source*/) override {
    return graph_.leaf(Op::state) + graph_.number(name == "x" ? 0 : std::ssize(name));
  }
  Expr prime(Expr value, const Source& /*source*/) override {
    return value * graph_.leaf(Op::state);
  }

 private:
  mutable Graph graph_;
};

}  // namespace

bool expression(std::string_view input) {
  AnyName words;
  const Expr x = words.graph().leaf(Op::state);
  const auto parse = [&](const std::vector<Token>& tokens, const Source& source) {
    return input.find_first_of("<>=") == std::string_view::npos
               ? parse_expression(tokens, source, words)
               : parse_comparison(tokens, source, words).margin();
  };
  std::vector<Token> tokens;
  Expr written;
  try {
    const Source source{input, {"input"}};
    tokens = tokenize(source, true);
    written = parse(tokens, source);
  } catch (const InputError& error) {
    check_message(error);
    return false;
  }
  const std::string plain = spelled_plainly(tokens);
  const Source source{plain, {"plain"}};
  require(parse(tokenize(source, false), source) == written, "differs from " + plain);

  const Formula formula(std::array{written, derivative(written, x)});
  const double value = 0.5;
  const Interval range(-1, 2);
  formula(Inputs<double>{nullptr, &value, value});
  const Interval bounds = formula(Inputs<Interval>{nullptr, &range, range})[0];
  require(!(bounds.low > bounds.high), "its range is upside down");
  return true;
}

}  // namespace chaosweep::properties
