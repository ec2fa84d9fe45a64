#include "model/overflow.hpp"

#include <algorithm>
#include <map>

#include "expression/derivative.hpp"
#include "expression/logic.hpp"

namespace chaosweep {
namespace {

/// top / bottom, where the bottom is 1 or varies.
struct Fraction {
  Expr top;
  Expr bottom;
};

/// Splits a quotient, or a product or power of quotients.
Fraction as_fraction(Expr node) {
  const Expr one = node.graph().number(1);
  const Expr a = node.operand(0);
  const Expr b = node.operand(1);
  if (node.op() == Op::divide && b.varies()) {
    return {a, b};
  }
  if (node.varies() && (node.op() == Op::square || node.op() == Op::multiply)) {
    const Fraction first = as_fraction(a);
    const Fraction second = b ? as_fraction(b) : first;
    if (!first.bottom.is(1) || !second.bottom.is(1)) {
      return {first.top * second.top, first.bottom * second.bottom};
    }
  }
  return {node, one};
}

/// factor * exp(exponent)
struct Exponential {
  Expr value() const { return exponent.is(0) ? factor : factor * call(Op::exp, exponent); }

  Expr factor;
  Expr exponent;
};

Exponential sum_of(Op op, const Exponential& a, const Exponential& b) {
  const Expr larger = a.exponent == b.exponent ? a.exponent : call(Op::max, a.exponent, b.exponent);
  const auto share = [&](const Exponential& term) {
    return Exponential{term.factor, term.exponent - larger}.value();
  };
  return {call(op, share(a), share(b)), larger};
}

Exponential as_exponential(Op op, const Exponential& a, const Exponential& b) {
  const Expr zero = a.factor.graph().number(0);
  const Expr half = a.factor.graph().number(0.5);
  // clang-format off
  switch (op) {
    case Op::exp: return {zero.graph().number(1), a.value()};
    case Op::sinh:
    case Op::cosh: return sum_of(op == Op::sinh ? Op::subtract : Op::add, {half, a.value()}, {half, -a.value()});
    case Op::add:
    case Op::subtract: return sum_of(op, a, b);
    case Op::negate: return {-a.factor, a.exponent};
    case Op::multiply: return {a.factor * b.factor, a.exponent + b.exponent};
    case Op::divide: return {a.factor / b.factor, a.exponent - b.exponent};
    case Op::square: return {a.factor * a.factor, 2 * a.exponent};
    case Op::sqrt: return {call(op, a.factor), 0.5 * a.exponent};
    case Op::pow: return {call(op, a.factor, b.value()), a.exponent * b.value()};
    case Op::log1p: return {choose(-40 + a.exponent, call(Op::log, a.factor) + a.exponent, call(op, a.value())), zero};
    case Op::log: return {call(op, a.factor) + a.exponent, zero};
    default: return {call(op, a.value(), b.factor ? b.value() : Expr()), zero};
  }
  // clang-format on
}

/// `otherwise`, except where `size` is exactly 0.
Expr where_zero(Expr size, Expr value, Expr otherwise) {
  const Expr nonzero = call(Op::sign, size);
  // A size that is NaN passes neither test, and the last term then keeps the NaN.
  return call(Op::when, 1 - nonzero, value) + call(Op::when, nonzero, otherwise) +
         (call(Op::abs, nonzero) - nonzero);
}

/// a / b, with l'Hopital's rule along the first variable of b, applied up to `times` times.
Expr limit_of(Expr a, Expr b, int times) {
  const std::vector<Expr> nodes = walk({&b, 1});
  const auto leaf = std::ranges::find_if(
      nodes, [](Expr node) { return node.op() == Op::state || node.op() == Op::time; });
  if (times == 0 || leaf == nodes.end() || !a.varies()) {
    return a / b;
  }
  return where_zero(call(Op::abs, a) + call(Op::abs, b),
                    limit_of(derivative(a, *leaf), derivative(b, *leaf), times - 1), a / b);
}

}  // namespace

std::vector<Expr> without_nested_fractions(std::span<const Expr> functions) {
  return rewrite(functions, [](Expr /*original*/, Expr node) {
    const Expr below = node.operand(1);
    if (node.op() != Op::divide || (below.op() != Op::add && below.op() != Op::subtract)) {
      return node;
    }
    const Fraction first = as_fraction(below.operand(0));
    const Fraction second = as_fraction(below.operand(1));
    return node.operand(0) * first.bottom * second.bottom /
           call(below.op(), first.top * second.bottom, second.top * first.bottom);
  });
}

std::vector<Expr> without_overflow(std::span<const Expr> functions) {
  std::map<Expr, Exponential> done{{Expr(), {}}};
  for (const Expr node : walk(functions, [](Expr each) { return !each.varies(); })) {
    done[node] =
        !node.varies() || arity(node.op()) == 0
            ? Exponential{node, node.graph().number(0)}
            : as_exponential(node.op(), done.at(node.operand(0)), done.at(node.operand(1)));
  }
  std::vector<Expr> scaled;
  for (const Expr function : functions) {
    scaled.push_back(done.at(function).value());
  }
  return rewrite(scaled, [](Expr /*original*/, Expr node) {
    if (node.op() == Op::divide) {
      return limit_of(node.operand(0), node.operand(1), 2);
    }
    for (int i = 0; node.op() == Op::multiply && node.varies() && i < 2; ++i) {
      if (node.operand(i).op() == Op::log) {
        return where_zero(call(Op::abs, node.operand(1 - i)), node.graph().number(0), node);
      }
    }
    return node;
  });
}

}  // namespace chaosweep
