#include "dynamics/vector_field.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/newton.hpp"
#include "expression/derivative.hpp"

namespace chaosweep {
namespace {

/// The Jacobian of the functions by the states, row by row.
Formula gradients_of(std::span<const Expr> functions, int states) {
  std::vector<Expr> entries(functions.size() * states);
  for (int i = 0; i < states && !functions.empty(); ++i) {
    Graph& graph = functions[0].graph();
    const std::vector<Expr> column = differentiate(functions, [&](Expr leaf) {
      return graph.number(leaf == graph.leaf(Op::state, i) ? 1 : 0);
    });
    for (std::size_t row = 0; row < column.size(); ++row) {
      entries[row * states + i] = column[row];
    }
  }
  return Formula(entries);
}

}  // namespace

bool RestPoint::attracts() const {
  // The eigenvalues of a conservative system are imaginary except for rounding.
  return eigenvalues.abscissa() < -1e-7 * eigenvalues.radius();
}

VectorField::VectorField(const Model& model)
    : space_(static_cast<int>(model.states.size()), model.angles),
      rates_(model.rates),
      jacobian_(gradients_of(model.rates, space_.states())),
      normals_(gradients_of(model.constraints, space_.states())) {}

std::optional<RestPoint> VectorField::rest_point(const InitialCondition& initial,
                                                 const double* guess) const {
  Newton newton(space_, {guess, guess + space_.states()},
                {.tolerance = 1e-12, .max_iterations = 16});
  Matrix jacobian;
  while (newton.running()) {
    const Inputs<double> at{initial.parameters.data(), newton.point().data(), initial.time};
    std::vector<double> residual = rates_(at);
    std::ranges::transform(residual, residual.begin(), std::negate());
    jacobian = jacobian_(at);
    newton.step(jacobian, residual);
  }
  if (newton.state() != Newton::State::converged) {
    return std::nullopt;
  }
  return RestPoint{newton.point(), spectrum_of(jacobian, space_.states())};
}

double VectorField::divergence(const Inputs<double>& at) const {
  return trace_along(jacobian_(at), space_.states(), normals_(at));
}

}  // namespace chaosweep
