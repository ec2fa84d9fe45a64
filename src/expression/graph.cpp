#include "expression/graph.hpp"

#include <bit>
#include <cassert>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace chaosweep {
namespace {

/// Larger powers overflow for nearly every base, and are left to `pow`.
constexpr double largest_whole_power = 1024;

unsigned bit_of(Op leaf) {
  return 1U << static_cast<unsigned>(leaf);
}

}  // namespace

Op Expr::op() const {
  return graph_->nodes_[id_].op;
}

Expr Expr::operand(int i) const {
  const int id = graph_->nodes_[id_].operands[i];
  return id < 0 ? Expr() : Expr(graph_, id);
}

double Expr::value() const {
  return graph_->nodes_[id_].value;
}

bool Expr::uses(Op leaf) const {
  return (graph_->nodes_[id_].leaves & bit_of(leaf)) != 0;
}

Expr Graph::number(double value) {
  return intern(Op::number, {-1, -1, -1}, value == 0 ? 0 : value);
}

Expr Graph::leaf(Op op, int index) {
  return intern(op, {-1, -1, -1}, index);
}

std::size_t Graph::Hash::operator()(const Key& key) const noexcept {
  std::uint64_t hash = key.bits + static_cast<std::uint64_t>(key.op);
  for (const int operand : key.operands) {
    hash = hash * 0x9E3779B97F4A7C15 + static_cast<std::uint64_t>(operand);
  }
  return hash;
}

Expr Graph::intern(Op op, std::array<int, 3> operands, double value) {
  Key key{op, operands, std::bit_cast<std::uint64_t>(value)};
  if ((op == Op::add || op == Op::multiply) && operands[0] > operands[1]) {
    std::swap(key.operands[0], key.operands[1]);
  }
  const auto [place, added] = ids_.try_emplace(key, static_cast<int>(nodes_.size()));
  if (added) {
    unsigned leaves = arity(op) == 0 ? bit_of(op) : 0;
    for (int i = 0; i < arity(op); ++i) {
      leaves |= nodes_[operands[i]].leaves;
    }
    nodes_.push_back({op, operands, value, leaves});
  }
  return {this, place->second};
}

Expr Graph::make(Op op, Expr a, Expr b, Expr c) {
  assert(arity(op) == (c ? 3 : (b ? 2 : 1)));
  const auto known = [](Expr e) { return !e || e.op() == Op::number; };
  if (known(a) && known(b) && known(c)) {
    return number(compute(op, a.value(), b ? b.value() : 0, c ? c.value() : 0));
  }
  if (const Expr simpler = simplify(op, a, b)) {
    return simpler;
  }
  return intern(op, {a.id(), b.id(), c.id()}, 0);
}

Expr Graph::simplify(Op op, Expr a, Expr b) {
  switch (op) {
    case Op::negate:
      return a.op() == Op::negate ? a.operand(0) : Expr();
    case Op::square:
      return a.op() == Op::negate || a.op() == Op::abs ? make(op, a.operand(0)) : Expr();
    case Op::sqrt:
      return a.op() == Op::square ? make(Op::abs, a.operand(0)) : Expr();
    case Op::add:
      return a.is(0) ? b : (b.is(0) ? a : Expr());
    case Op::subtract:
      return a == b ? number(0) : (b.is(0) ? a : (a.is(0) ? -b : Expr()));
    case Op::multiply:
      if (a.is(0) || b.is(1)) {
        return a;
      }
      if (b.is(0) || a.is(1)) {
        return b;
      }
      return a.is(-1) ? -b : (b.is(-1) ? -a : (a == b ? make(Op::square, a) : Expr()));
    case Op::divide:
      return b.is(0) ? number(std::nan("")) : (a.is(0) || b.is(1) ? a : Expr());
    case Op::pow:
      if (b.op() == Op::number && b.value() == std::floor(b.value()) &&
          std::abs(b.value()) <= largest_whole_power) {
        return whole_power(a, static_cast<int>(b.value()));
      }
      return b.is(0.5) ? make(Op::sqrt, a) : Expr();
    case Op::when:
      return b.is(0) || a.op() == Op::number ? (b.is(0) || a.value() > 0 ? b : number(0)) : Expr();
    default:
      return {};
  }
}

Expr Graph::whole_power(Expr base, int exponent) {
  if (exponent <= 1) {
    return exponent == 1 ? base : (exponent == 0 ? number(1) : 1 / whole_power(base, -exponent));
  }
  const Expr even = make(Op::square, whole_power(base, exponent / 2));
  return exponent % 2 == 0 ? even : even * base;
}

Expr call(Op op, Expr a, Expr b) {
  return a.graph().make(op, a, b);
}
Expr operator-(Expr a) {
  return call(Op::negate, a);
}
Expr operator+(Expr a, Expr b) {
  return call(Op::add, a, b);
}
Expr operator-(Expr a, Expr b) {
  return call(Op::subtract, a, b);
}
Expr operator*(Expr a, Expr b) {
  return call(Op::multiply, a, b);
}
Expr operator/(Expr a, Expr b) {
  return call(Op::divide, a, b);
}
Expr operator+(double a, Expr b) {
  return b.graph().number(a) + b;
}
Expr operator-(double a, Expr b) {
  return b.graph().number(a) - b;
}
Expr operator*(double a, Expr b) {
  return b.graph().number(a) * b;
}
Expr operator/(double a, Expr b) {
  return b.graph().number(a) / b;
}

// Uses an explicit stack: a sum of many terms is a deep graph, and recursion could overflow.
std::vector<Expr> walk(std::span<const Expr> roots, const std::function<bool(Expr)>& opaque) {
  std::vector<Expr> order;
  std::unordered_set<int> seen;
  std::vector<std::pair<Expr, int>> path;
  const auto enter = [&](Expr node) {
    if (seen.insert(node.id()).second) {
      path.emplace_back(node, opaque && opaque(node) ? arity(node.op()) : 0);
    }
  };
  for (const Expr root : roots) {
    enter(root);
    while (!path.empty()) {
      const auto [node, next] = path.back();
      if (next < arity(node.op())) {
        ++path.back().second;
        enter(node.operand(next));
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<Expr> rewrite(std::span<const Expr> roots,
                          const std::function<Expr(Expr original, Expr rebuilt)>& rule) {
  std::unordered_map<int, Expr> done{{-1, Expr()}};
  for (const Expr node : walk(roots)) {
    const auto operand = [&](int i) { return done.at(node.operand(i).id()); };
    const auto kept = [&](int i) { return operand(i) == node.operand(i); };
    const Expr rebuilt = kept(0) && kept(1) && kept(2)
                             ? node
                             : node.graph().make(node.op(), operand(0), operand(1), operand(2));
    done[node.id()] = rule(node, rebuilt);
  }
  std::vector<Expr> result;
  for (const Expr root : roots) {
    result.push_back(done.at(root.id()));
  }
  return result;
}

std::vector<Expr> replace(std::span<const Expr> roots, const std::map<Expr, Expr>& replacements) {
  return rewrite(roots, [&](Expr original, Expr rebuilt) {
    const auto found = replacements.find(original);
    return found != replacements.end() ? found->second : rebuilt;
  });
}

Expr replace(Expr root, const std::map<Expr, Expr>& replacements) {
  return replace({&root, 1}, replacements)[0];
}

Expr substitute(Expr root, Op leaf, std::span<const Expr> replacements) {
  if (!root.uses(leaf)) {
    return root;
  }
  return rewrite({&root, 1}, [&](Expr original, Expr rebuilt) {
    return original.op() == leaf ? replacements[original.index()] : rebuilt;
  })[0];
}

}  // namespace chaosweep
