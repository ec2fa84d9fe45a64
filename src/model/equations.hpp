// Equations as written, to a first-order system. They may have terms on both sides, and may be
// coupled linearly in their highest derivatives, as a Lagrangian gives them.
#pragma once

#include "model/scope.hpp"

namespace chaosweep {

inline constexpr int max_states = 512;

class Equations {
 public:
  /// Finds the states. With `leibniz`, dx/dt is a derivative and not a quotient.
  Equations(const Value& text, bool leibniz);

  const std::vector<std::string>& states() const { return states_; }
  /// Where the equation of a state was written.
  const Where& where(int state) const { return wheres_[state]; }

  /// The rate of each state. The scope must know all names by now.
  std::vector<Expr> solve(Scope& scope) const;

 private:
  struct Line {
    Source source;
    std::vector<Token> tokens;
    bool defines = false;  ///< Its left side is one highest derivative, alone.
  };

  struct Unknown {
    std::string name;
    int order;
    std::size_t line;
  };

  void find_unknowns();
  void add_states(const Unknown& unknown);

  std::vector<Line> lines_;
  std::vector<Unknown> unknowns_;
  std::vector<std::string> states_;
  std::vector<Where> wheres_;
};

}  // namespace chaosweep
