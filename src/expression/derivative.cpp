#include "expression/derivative.hpp"

#include <cassert>
#include <numbers>
#include <set>
#include <unordered_map>

namespace chaosweep {

namespace {

/// The chain rule, given the derivative `of(i)` of each operand.
Expr change_through(Expr node, const std::function<Expr(int)>& of) {
  if (node.op() == Op::divide) {
    return (of(0) - node * of(1)) / node.operand(1);
  }
  if (node.op() == Op::when) {
    return call(Op::when, node.operand(0), of(1));
  }
  if (node.op() == Op::subtract) {
    return of(0) - of(1);
  }
  Expr sum = node.graph().number(0);
  for (int i = 0; i < arity(node.op()); ++i) {
    sum = of(i).is(0) ? sum : sum + partial(node, i) * of(i);
  }
  return sum;
}

/// `own` begins as the gradient of the first operand, and `others` are those of the rest.
void add_operands(Expr node, Gradient& own, const std::array<const Gradient*, 2>& others) {
  // A long sum then costs no more than its terms.
  const bool keeps_first = node.op() == Op::add || node.op() == Op::subtract;
  std::set<int> changed;
  for (const Gradient* gradient : {keeps_first ? others[0] : &own, others[0], others[1]}) {
    for (const auto& [leaf, slope] : *gradient) {
      changed.insert(leaf);
    }
  }
  for (const int leaf : changed) {
    const Expr slope = change_through(node, [&](int i) {
      const Gradient& gradient = i == 0 ? own : *others[i - 1];
      return gradient.contains(leaf) ? gradient.at(leaf) : node.graph().number(0);
    });
    own[leaf] = slope;
    if (slope.is(0)) {
      own.erase(leaf);
    }
  }
}

}  // namespace

Expr partial(Expr node, int i) {
  Graph& graph = node.graph();
  const Expr a = node.operand(0);
  const Expr b = node.operand(1);
  const auto square = [](Expr e) { return call(Op::square, e); };
  // clang-format off
  switch (node.op()) {
    case Op::negate: return graph.number(-1);
    case Op::add: return graph.number(1);
    case Op::subtract: return graph.number(i == 0 ? 1 : -1);
    case Op::multiply: return node.operand(1 - i);
    case Op::fma: return i == 2 ? graph.number(1) : node.operand(1 - i);
    case Op::divide: return i == 0 ? 1 / b : -(node / b);
    case Op::square: return 2 * a;
    case Op::sqrt: return 0.5 / node;
    case Op::sin: return call(Op::cos, a);
    case Op::cos: return -call(Op::sin, a);
    case Op::tan: return 1 + square(node);
    case Op::asin: return 1 / call(Op::sqrt, 1 - square(a));
    case Op::acos: return -(1 / call(Op::sqrt, 1 - square(a)));
    case Op::atan: return 1 / (1 + square(a));
    case Op::atan2: return i == 0 ? b / (square(a) + square(b)) : -(a / (square(a) + square(b)));
    case Op::sinh: return call(Op::cosh, a);
    case Op::cosh: return call(Op::sinh, a);
    case Op::tanh: return 1 - square(node);
    case Op::exp: return node;
    case Op::log: return 1 / a;
    case Op::expm1: return call(Op::exp, a);
    case Op::log1p: return 1 / (1 + a);
    case Op::asinh: return 1 / call(Op::sqrt, 1 + square(a));
    case Op::erf: return 2 * std::numbers::inv_sqrtpi * call(Op::exp, -square(a));
    case Op::when: return i == 0 ? graph.number(0) : call(Op::when, a, graph.number(1));
    case Op::pow: return i == 0 ? b * call(Op::pow, a, -1 + b) : node * call(Op::log, a);
    case Op::abs: return call(Op::sign, a);
    case Op::min: return 0.5 + (i == 0 ? -0.5 : 0.5) * call(Op::sign, a - b);
    case Op::max: return 0.5 + (i == 0 ? 0.5 : -0.5) * call(Op::sign, a - b);
    case Op::mod: return i == 0 ? graph.number(1) : -call(Op::floor, a / b);
    default: assert(node.op() == Op::sign || node.op() == Op::floor); return graph.number(0);
  }
  // clang-format on
}

std::vector<Expr> differentiate(std::span<const Expr> roots,
                                const std::function<Expr(Expr)>& seed) {
  std::unordered_map<int, Expr> change;
  for (const Expr node : walk(roots)) {
    const auto of = [&](int i) { return change.at(node.operand(i).id()); };
    Expr sum = node.graph().number(0);
    if (arity(node.op()) == 0) {
      const Expr given = seed(node);
      sum = given ? given : sum;
    } else {
      sum = change_through(node, of);
    }
    change[node.id()] = sum;
  }
  std::vector<Expr> result;
  for (const Expr root : roots) {
    result.push_back(change.at(root.id()));
  }
  return result;
}

std::vector<Gradient> gradients(std::span<const Expr> roots, Op leaves) {
  const auto is_flat = [&](Expr node) { return !node.uses(leaves); };
  std::vector<Expr> nodes = walk(roots, is_flat);
  std::erase_if(nodes, is_flat);
  std::unordered_map<int, int> readers;
  for (const Expr node : nodes) {
    for (int i = 0; i < arity(node.op()); ++i) {
      ++readers[node.operand(i).id()];
    }
  }
  for (const Expr root : roots) {
    ++readers[root.id()];
  }
  std::unordered_map<int, Gradient> done;
  for (const Expr node : nodes) {
    if (node.op() == leaves) {
      done[node.id()] = {{node.index(), node.graph().number(1)}};
      continue;
    }
    const int first = node.operand(0).id();
    Gradient own = readers.at(first) == 1 ? std::move(done[first]) : done[first];
    add_operands(node, own, {&done[node.operand(1).id()], &done[node.operand(2).id()]});
    done[node.id()] = std::move(own);
  }
  std::vector<Gradient> result;
  for (const Expr root : roots) {
    result.push_back(done[root.id()]);
  }
  return result;
}

Expr derivative(Expr root, Expr leaf) {
  return differentiate({&root, 1},
                       [&](Expr other) { return root.graph().number(other == leaf ? 1 : 0); })[0];
}

Expr derivative_along(Expr root, std::span<const Expr> direction) {
  return differentiate({&root, 1}, [&](Expr leaf) {
    return leaf.op() == Op::state && leaf.index() < std::ssize(direction) ? direction[leaf.index()]
                                                                          : Expr();
  })[0];
}

Expr time_derivative(Expr root, std::span<const Expr> rates) {
  return differentiate({&root, 1}, [&](Expr leaf) {
    return leaf.op() == Op::state ? rates[leaf.index()]
                                  : root.graph().number(leaf.op() == Op::time ? 1 : 0);
  })[0];
}

}  // namespace chaosweep
