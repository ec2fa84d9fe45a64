// Lagrange's and Hamilton's equations, from the keys of [model].
#pragma once

#include "input/reader.hpp"
#include "model/equations.hpp"

namespace chaosweep {

class Mechanics {
 public:
  /// The table may have no Lagrangian or Hamiltonian. It must outlive this.
  Mechanics(const Reader& table, const Notation& notation);

  /// The coordinates; or each followed by its momentum.
  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  bool is_hamiltonian() const { return hamiltonian_; }
  const Where& where() const { return source_.where; }

  struct Derived {
    std::vector<Residual> residuals;
    Expr energy;
  };

  /// `placed` begins with `unknowns()`, as `Equations` has numbered them. The residuals lack the
  /// forces.
  Derived derive(Scope& scope, std::span<const Unknown> placed) const;
  void add_forces(Scope& scope, std::span<const Unknown> placed,
                  std::vector<Residual>& residuals) const;

 private:
  std::vector<Unknown> read_names(std::string_view key, const Notation& notation) const;
  Expr function(Scope& scope, std::string_view key) const;

  const Reader& table_;
  bool hamiltonian_;
  Source source_;
  std::vector<Unknown> unknowns_;
};

}  // namespace chaosweep
