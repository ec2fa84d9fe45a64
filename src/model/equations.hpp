// Equations as written, to a first-order system. They may have terms on both sides, and may be
// coupled linearly in their highest derivatives, as a Lagrangian gives them.
#pragma once

#include <set>

#include "model/elimination.hpp"
#include "model/scope.hpp"

namespace chaosweep {

/// A name whose highest derivative the equations determine.
struct Unknown {
  std::string name;
  int order;
  Indices indices;
  Source source;
  int line = -1;  ///< The first that determines it; -1 if its equation is derived.
  int first_state = 0;
  int first = 0;  ///< Its `unknown` leaf, or that of its first element.
};

class Equations {
 public:
  /// Finds the states. `text` may be null. The equations of `derived` come from elsewhere.
  Equations(const Value* text, const Notation& notation, std::vector<Unknown> derived);

  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  /// Each with the place of its equation.
  const std::vector<std::pair<Family, Where>>& states() const { return states_; }

  /// Defines the names and functions of the other lines.
  void define_lines(Scope& scope) const;

  struct Solution {
    std::vector<Expr> rates;  ///< For a map, the next iterates.
    std::vector<Pivot> pivots;
  };

  /// The scope must know all names by now. `derive` gives the equations that come from elsewhere.
  Solution solve(Scope& scope, const std::function<std::vector<Residual>()>& derive) const;

 private:
  struct Line {
    Tokens side(int number) const { return split_at(tokens, "=")[number]; }

    Source source;
    std::vector<Token> tokens;
    bool is_explicit = false;  ///< Its left side is one highest derivative, alone.
  };

  /// A line, for one combination of its indices.
  struct Instance {
    Expr left;
    Expr right;
    const Line* line;
  };

  void sort_lines(std::vector<Line> lines);
  bool is_definition(const Line& line, const std::set<std::string>& primed) const;
  void add_lags();
  void find_unknowns();
  void note(const Token& token, int line);
  void add_states(Unknown& unknown);
  const Token* subject_of(const Line& line) const;
  std::vector<Instance> instances(Scope& scope) const;

  const Notation& notation_;
  std::vector<Line> lines_;
  std::vector<Line> definitions_;
  std::vector<Unknown> unknowns_;
  std::map<std::string, std::size_t> places_;  ///< Of each name among the unknowns.
  std::vector<std::pair<Family, Where>> states_;
  int state_count_ = 0;
  int unknown_count_ = 0;
};

}  // namespace chaosweep
