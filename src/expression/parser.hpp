// Parses tokens into expressions.
#pragma once

#include <functional>
#include <span>

#include "expression/graph.hpp"
#include "expression/tokens.hpp"

namespace chaosweep {

/// What the names in an expression mean.
struct Vocabulary {
  Graph& graph;
  /// The name's value. Throws an InputError if the name is not allowed here.
  std::function<Expr(const std::string& name, const Source&)> look_up;
  /// The time derivative of an expression. Throws an InputError if that is not allowed here.
  std::function<Expr(Expr, const Source&)> prime;
  /// Replaces an exponent by its value if that is an integer and the same at every point of the
  /// sweep. Returns any other exponent unchanged.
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

/// Whether the name has a built-in meaning, such as `t` and `pi`.
bool is_reserved(std::string_view name);
bool is_function(std::string_view name);

}  // namespace chaosweep
