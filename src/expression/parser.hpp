// Tokens to expressions.
#pragma once

#include <functional>
#include <span>

#include "expression/graph.hpp"
#include "expression/tokens.hpp"

namespace chaosweep {

/// What the names in an expression mean.
struct Vocabulary {
  Graph& graph;
  /// The name's value, or a refusal.
  std::function<Expr(const std::string& name, const Source&)> look_up;
  /// The time derivative of an expression, or a refusal.
  std::function<Expr(Expr, const Source&)> prime;
  /// An exponent as a number, if it is whole and the same at every point.
  std::function<Expr(Expr)> exponent;
  bool allows_ellipk = false;
};

Expr parse_expression(std::span<const Token> tokens, const Source& source, const Vocabulary& words);

struct Comparison {
  Expr left;
  std::string relation;  ///< "=", "<", "<=", ">" or ">=".
  Expr right;

  /// Positive where an inequality holds.
  Expr margin() const { return relation[0] == '<' ? right - left : left - right; }
  bool holds(double margin) const {
    return relation == "=" ? margin == 0 : margin > 0 || (margin == 0 && relation.size() == 2);
  }
};

Comparison parse_comparison(std::span<const Token> tokens, const Source& source,
                            const Vocabulary& words);

/// Names that an expression gives a meaning of its own, such as `t` and `pi`.
bool is_reserved(std::string_view name);
bool is_function(std::string_view name);

}  // namespace chaosweep
