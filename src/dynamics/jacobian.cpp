#include "dynamics/jacobian.hpp"

#include "expression/derivative.hpp"

namespace chaosweep {

Jacobian::Jacobian(std::span<const Expr> functions, int states) {
  std::vector<Expr> entries;
  for (const Gradient& row : gradients(functions)) {
    for (const auto& [column, slope] : row) {
      places_.push_back(size_ + column);
      entries.push_back(slope);
    }
    size_ += states;
  }
  entries_ = Formula(entries);
}

Matrix Jacobian::operator()(const Inputs<double>& at) const {
  Matrix matrix(size_);
  for (std::size_t k = 0; const double entry : entries_(at)) {
    matrix[places_[k++]] = entry;
  }
  return matrix;
}

}  // namespace chaosweep
