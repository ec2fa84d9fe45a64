#include "expression/print.hpp"

#include <fmt/format.h>

namespace chaosweep {
namespace {

/// How tightly the text's outermost operation binds.
enum class Binding : std::uint8_t { sum, product, sign, power, atom };

struct Text {
  std::string as(Binding least) const { return binding < least ? "(" + text + ")" : text; }

  std::string text;
  Binding binding = Binding::atom;
};

Text print_operation(Op op, const Text& a, const Text& b) {
  using enum Binding;
  // clang-format off
  switch (op) {
    case Op::negate: return {"-" + a.as(power), sign};
    case Op::square: return {a.as(atom) + "^2", power};
    case Op::pow: return {a.as(atom) + "^" + b.as(atom), power};
    case Op::add: return {a.text + " + " + b.as(product), sum};
    case Op::subtract: return {a.text + " - " + b.as(product), sum};
    case Op::multiply: return {a.as(product) + "*" + b.as(power), product};
    case Op::divide: return {a.as(product) + "/" + b.as(power), product};
    case Op::when: return {fmt::format("if({} > 0, {}, 0)", a.text, b.text)};
    default: return {fmt::format("{}({}{})", name_of(op), a.text, arity(op) == 2 ? ", " + b.text : "")};
  }
  // clang-format on
}

}  // namespace

Printed print_expressions(std::span<const Expr> roots,
                          const std::function<std::string(Expr)>& name_of_leaf,
                          const std::string& prefix) {
  constexpr std::size_t longest_repeated = 24;
  constexpr std::size_t longest_inline = 160;
  const std::vector<Expr> nodes = walk(roots);
  std::map<Expr, int> uses;
  for (const Expr node : nodes) {
    ++uses[node.operand(0)];
    ++uses[node.operand(1)];
  }
  Printed printed;
  std::map<Expr, Text> done{{Expr(), {}}};
  for (const Expr node : nodes) {
    Text text;
    if (node.op() == Op::number) {
      text = {fmt::format("{}", node.value()), node.value() < 0 ? Binding::sign : Binding::atom};
    } else if (arity(node.op()) == 0) {
      text = {name_of_leaf(node)};
    } else {
      text = print_operation(node.op(), done.at(node.operand(0)), done.at(node.operand(1)));
    }
    if (arity(node.op()) > 0 && uses[node] > 0 &&
        text.text.size() > (uses[node] > 1 ? longest_repeated : longest_inline)) {
      const std::string name = prefix + std::to_string(printed.definitions.size() + 1);
      printed.definitions.push_back(name + " = " + text.text);
      text = {name};
    }
    done[node] = text;
  }
  for (const Expr root : roots) {
    printed.roots.push_back(done.at(root).text);
  }
  return printed;
}

}  // namespace chaosweep
