// Conditions, as expressions that are 1 where they hold and 0 elsewhere. They are made of `sign`,
// so the places where they change are located as its jumps are.
#pragma once

#include <string>

#include "expression/graph.hpp"

namespace chaosweep {

/// 1 where the value is above 0. It is 0 where the value is NaN.
Expr is_positive(Expr value);
Expr negation(Expr condition);
Expr either(Expr first, Expr second);

/// `then` where `selector` is above 0, and `otherwise` elsewhere. The other one may be NaN.
Expr choose(Expr selector, Expr then, Expr otherwise);

/// Whether the expression is a comparison, or a combination of them.
bool is_condition(Expr expression);
/// A condition as it is, and for any other value whether it differs from 0.
Expr truth_of(Expr value);

struct Comparison {
  Expr left;
  std::string relation;  ///< "=", "!=", "<", "<=", ">" or ">=".
  Expr right;

  /// The comparison that holds where a condition does.
  static Comparison of(Expr condition) { return {condition, ">", condition.graph().number(0.5)}; }

  Expr condition() const;
  /// Positive where an inequality holds.
  Expr margin() const { return relation[0] == '<' ? right - left : left - right; }
  bool holds(double margin) const {
    return relation == "=" ? margin == 0 : margin > 0 || (margin == 0 && relation.size() == 2);
  }
};

}  // namespace chaosweep
