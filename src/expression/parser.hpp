// Parses tokens into expressions.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "expression/logic.hpp"
#include "expression/tokens.hpp"

namespace chaosweep {

/// What the names in an expression mean. Each function throws an InputError for what is not
/// allowed.
class Vocabulary {
 public:
  virtual ~Vocabulary() = default;

  virtual Graph& graph() const = 0;
  virtual Expr look_up(const std::string& name, const Source& source) = 0;
  /// The time derivative of an expression.
  virtual Expr prime(Expr value, const Source& source) = 0;

  /// Replaces an exponent by its value if that is an integer and the same at every point of the
  /// sweep. Returns any other exponent unchanged.
  virtual Expr exponent(Expr power) { return power; }
  virtual bool allows_ellipk() const { return false; }

  /// Whether the name has a meaning here, which then hides a built-in one.
  virtual bool has(const std::string& /*name*/) const { return false; }
  /// The number of arguments, if the name is a function of the model's own.
  virtual std::optional<int> arguments_of(const std::string& /*name*/) const { return {}; }
  virtual std::vector<std::string> own_functions() const { return {}; }
  /// Calls such a function.
  virtual Expr apply(const std::string& name, std::span<const Expr> arguments,
                     const Source& source);
  /// An element of an array, given the values of the token's subscripts.
  virtual Expr element(const Token& token, std::span<const Expr> subscripts, const Source& source);
  /// The sum of `term()` over the values of an index.
  virtual Expr sum(const std::string& index, const std::function<Expr()>& term,
                   const Source& source);
  /// Is told of each operand that is read. Functions and sums can make a short text enormous.
  virtual void count_operand(const Source& /*source*/) {}
};

Expr parse_expression(Tokens tokens, const Source& source, Vocabulary& words);

/// One comparison as it is written, or `Comparison::of` any other condition.
Comparison parse_comparison(Tokens tokens, const Source& source, Vocabulary& words);

/// The part of a surface on which a side condition holds, as in "a = 0 and p > 0".
struct Surface {
  Comparison sides;
  Expr condition = {};  ///< Null if there is none.
};

/// The surface is the equation among the parts that `and` joins, or else the first part.
Surface parse_surface(Tokens tokens, const Source& source, Vocabulary& words);

/// For a name that is not defined: refuses it if other programs use it for noise.
void refuse_noise(std::string_view name, const Source& source);

/// Whether the name has a built-in meaning that no job may change, as `t` and `sin` have.
bool is_reserved(std::string_view name);

}  // namespace chaosweep
