// The Jacobian of some functions by the states, evaluated from its entries that are not 0.
#pragma once

#include "dynamics/linear.hpp"
#include "expression/formula.hpp"

namespace chaosweep {

class Jacobian {
 public:
  Jacobian() = default;
  Jacobian(std::span<const Expr> functions, int states);

  /// Row by row.
  Matrix operator()(const Inputs<double>& at) const;

 private:
  std::size_t size_ = 0;
  std::vector<std::size_t> places_;
  Formula entries_;
};

}  // namespace chaosweep
