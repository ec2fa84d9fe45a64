#include "expression/enclosure.hpp"

#include <cmath>
#include <numbers>

namespace chaosweep {
namespace {

Enclosure hull_of(Expr a, Expr b) {
  return a == b ? Enclosure{a, a} : Enclosure{call(Op::min, a, b), call(Op::max, a, b)};
}

/// For an operation that is monotonic in each operand while the other is fixed.
Enclosure over_corners(Op op, const Enclosure& a, const Enclosure& b) {
  const Enclosure first = hull_of(call(op, a.low, b.low), call(op, a.high, b.low));
  if (b.low == b.high) {
    return first;
  }
  const Enclosure second = hull_of(call(op, a.low, b.high), call(op, a.high, b.high));
  return {call(Op::min, first.low, second.low), call(Op::max, first.high, second.high)};
}

/// `peak` is where the function is 1.
Enclosure of_sinusoid(Op op, const Enclosure& a, double peak) {
  constexpr double turn = 2 * std::numbers::pi;
  Graph& graph = a.low.graph();
  // The least of sign * f: -1 if the interval holds a trough, and else at one of its ends.
  const auto least = [&](double sign, double trough) {
    const auto count = [&](Expr x) { return call(Op::floor, (1 / turn) * (-trough + x)); };
    const Expr troughs = count(a.high) - count(a.low);
    const Expr at_ends = call(Op::min, sign * call(op, a.low), sign * call(op, a.high));
    return call(Op::when, troughs, graph.number(-1)) + call(Op::when, 1 - troughs, at_ends);
  };
  return {least(1, peak + turn / 2), -least(-1, peak)};
}

Enclosure of_operation(Op op, const Enclosure& a, const Enclosure& b) {
  const Expr infinity = a.low.graph().number(HUGE_VAL);
  switch (op) {
    case Op::add:
      return {a.low + b.low, a.high + b.high};
    case Op::subtract:
      return {a.low - b.high, a.high - b.low};
    case Op::negate:
    case Op::acos:
      return {call(op, a.high), call(op, a.low)};
    case Op::abs:
    case Op::square:
    case Op::cosh:
      return {call(op, a.nearest()), call(op, a.farthest())};
    case Op::sqrt:
    case Op::log:
      return {call(op, call(Op::max, a.low, a.low.graph().number(0))), call(op, a.high)};
    case Op::sin:
    case Op::cos:
      return of_sinusoid(op, a, op == Op::sin ? std::numbers::pi / 2 : 0);
    case Op::divide: {
      const Enclosure finite = over_corners(op, a, b);
      const Expr pole = call(Op::when, call(Op::min, -b.low, b.high), infinity);
      return b.low == b.high ? finite : Enclosure{finite.low - pole, finite.high + pole};
    }
    default:
      return arity(op) == 1 ? Enclosure{call(op, a.low), call(op, a.high)} : over_corners(op, a, b);
  }
}

}  // namespace

Expr Enclosure::nearest() const {
  return call(Op::max, call(Op::max, low, -high), low.graph().number(0));
}

Expr Enclosure::farthest() const {
  return call(Op::max, -low, high);
}

std::map<Expr, Enclosure> enclose(std::span<const Expr> roots,
                                  const std::function<Enclosure(Expr)>& of_leaf) {
  std::map<Expr, Enclosure> done{{Expr(), {}}};
  for (const Expr node : walk(roots, [](Expr each) { return !each.varies(); })) {
    if (!node.varies()) {
      done[node] = {node, node};
    } else if (arity(node.op()) == 0) {
      done[node] = of_leaf(node);
    } else {
      done[node] = of_operation(node.op(), done.at(node.operand(0)), done.at(node.operand(1)));
    }
  }
  return done;
}

}  // namespace chaosweep
