#include "expression/magnitude.hpp"

#include <cassert>
#include <map>

#include "expression/derivative.hpp"

namespace chaosweep {
namespace {

/// Gives each root the value that `rule` makes from a varying node and its operands' values.
std::vector<Expr> propagate(std::span<const Expr> roots,
                            const std::function<Expr(Expr node, Expr of_a, Expr of_b)>& rule) {
  std::map<Expr, Expr> done{{Expr(), Expr()}};
  for (const Expr node : walk(roots, [](Expr each) { return !each.varies(); })) {
    assert(node.op() != Op::fma);
    done[node] = node.varies() ? rule(node, done.at(node.operand(0)), done.at(node.operand(1)))
                               : absolute(node);
  }
  std::vector<Expr> results;
  for (const Expr root : roots) {
    results.push_back(done.at(root));
  }
  return results;
}

Expr magnitude_of(Expr node, Expr of_a, Expr of_b, Sines sines) {
  const Expr a = node.operand(0);
  const Expr b = node.operand(1);
  const Expr one = node.graph().number(1);
  const Expr size = absolute(node);
  // A factor that is constant over a step adds no error worth counting.
  const auto through = [](Expr operand, Expr error) {
    return operand.varies() ? error : operand.graph().number(0);
  };
  // clang-format off
  switch (node.op()) {
    case Op::negate:
    case Op::abs: return of_a;
    case Op::add:
    case Op::subtract:
    case Op::mod: return of_a + of_b;
    case Op::multiply: return through(a, absolute(b) * of_a) + through(b, absolute(a) * of_b);
    case Op::square: return 2 * absolute(a) * of_a;
    case Op::divide: return (of_a + through(b, size * of_b)) / absolute(b);
    case Op::sin: return sines == Sines::bounded ? call(Op::min, of_a, one) : of_a;
    case Op::cos: return sines == Sines::bounded ? one : 1 + of_a;
    case Op::sqrt: return size + call(Op::when, node, 0.5 * of_a / node);
    case Op::pow: return size + call(Op::when, size, size * absolute(b) * of_a / absolute(a));
    case Op::sinh:
    case Op::cosh: return size + (1 + size) * of_a;
    case Op::min: return call(Op::when, b - a, of_a) + call(Op::when, a - b, of_b);
    case Op::max: return call(Op::when, a - b, of_a) + call(Op::when, b - a, of_b);
    case Op::when: return call(Op::when, a, of_b);
    case Op::atan2: return size + absolute(partial(node, 0)) * of_a + absolute(partial(node, 1)) * of_b;
    default: return size + absolute(partial(node, 0)) * of_a;
  }
  // clang-format on
}

}  // namespace

Expr absolute(Expr node) {
  const Op op = node.op();
  if (op == Op::negate) {
    return absolute(node.operand(0));
  }
  const bool unsigned_result =
      op == Op::square || op == Op::sqrt || op == Op::exp || op == Op::cosh || op == Op::abs;
  return unsigned_result ? node : call(Op::abs, node);
}

std::vector<Expr> magnitudes(std::span<const Expr> roots, const std::function<Expr(Expr)>& of_leaf,
                             Sines sines) {
  return propagate(roots, [&](Expr node, Expr of_a, Expr of_b) {
    return arity(node.op()) == 0 ? of_leaf(node) : magnitude_of(node, of_a, of_b, sines);
  });
}

std::vector<Expr> term_sizes(std::span<const Expr> roots) {
  return propagate(roots, [](Expr node, Expr of_a, Expr of_b) {
    // clang-format off
    switch (node.op()) {
      case Op::negate: return of_a;
      case Op::add:
      case Op::subtract: return of_a + of_b;
      case Op::multiply: return of_a * of_b;
      case Op::divide: return of_a / absolute(node.operand(1));
      case Op::sin:
      case Op::cos: return node.graph().number(1);
      default: return absolute(node);
    }
    // clang-format on
  });
}

}  // namespace chaosweep
