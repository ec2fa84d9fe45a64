#include "expression/logic.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

bool is_comparison(Expr node) {
  return node.op() == Op::when && node.operand(1).is(1);
}

}  // namespace

Expr is_positive(Expr value) {
  return call(Op::when, call(Op::sign, value), value.graph().number(1));
}

Expr negation(Expr condition) {
  return condition.op() == Op::subtract && condition.operand(0).is(1) ? condition.operand(1)
                                                                      : 1 - condition;
}

Expr either(Expr first, Expr second) {
  return negation(negation(first) * negation(second));
}

Expr choose(Expr selector, Expr then, Expr otherwise) {
  if (then == otherwise) {
    return then;
  }
  const Expr holds =
      is_condition(selector) ? selector : call(Op::when, selector, selector.graph().number(1));
  return call(Op::when, selector, then) + call(Op::when, negation(holds), otherwise);
}

bool is_condition(Expr expression) {
  const auto combines = [](Expr node) {
    return node.op() == Op::multiply || node.op() == Op::square ||
           (node.op() == Op::subtract && node.operand(0).is(1));
  };
  return std::ranges::all_of(walk({&expression, 1}, std::not_fn(combines)), [&](Expr node) {
    return combines(node) || is_comparison(node) || node.is(0) || node.is(1);
  });
}

Expr truth_of(Expr value) {
  return is_condition(value) ? value : Comparison{value, "!=", value.graph().number(0)}.condition();
}

Expr Comparison::condition() const {
  const Expr side = call(Op::sign, left - right);
  const auto where = [](Expr selector) {
    return call(Op::when, selector, selector.graph().number(1));
  };
  if (relation == ">" || relation == "<") {
    return where(relation == ">" ? side : -side);
  }
  if (relation == ">=" || relation == "<=") {
    return where(1 + (relation == ">=" ? side : -side));
  }
  return relation == "!=" ? where(side * side) : where(1 - side * side);
}

}  // namespace chaosweep
