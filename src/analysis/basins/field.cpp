#include "analysis/basins/field.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/section/linear.hpp"
#include "expression/derivative.hpp"

namespace chaosweep {
namespace {

/// Row by row.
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

Field::Field(const Problem& problem)
    : size_(static_cast<int>(problem.model.states.size())),
      rates_(problem.model.rates),
      jacobian_(gradients_of(problem.model.rates, size_)),
      normals_(gradients_of(problem.model.constraints, size_)) {}

std::optional<Attractor> Field::rest_point(const Space& space, const Start& start,
                                           const double* guess) const {
  constexpr int most_iterations = 16;
  std::vector<double> x(guess, guess + size_);
  const Inputs<double> at{start.parameters.data(), x.data(), start.time};
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Matrix jacobian = jacobian_(at);
    const std::optional<std::vector<double>> step = solve(jacobian, rates_(at));
    if (!step) {
      return std::nullopt;
    }
    std::ranges::transform(x, *step, x.begin(), std::minus());
    space.wrap(x.data());
    if (std::max(std::ranges::max(*step), -std::ranges::min(*step)) <
        1e-12 * space.scale(x.data())) {
      const Spectrum spectrum = spectrum_of(jacobian, size_);
      // The eigenvalues of a conservative system are imaginary but for rounding.
      if (!(spectrum.abscissa < -1e-7 * spectrum.radius)) {
        return std::nullopt;
      }
      return Attractor{.kind = Attractor::Kind::rest,
                       .period = 1,
                       .lyapunov = spectrum.abscissa,
                       .decay = -spectrum.abscissa,
                       .winding = std::vector<double>(space.angles().size()),
                       .points = x};
    }
  }
  return std::nullopt;
}

double Field::divergence(const Inputs<double>& at) const {
  return trace_along(jacobian_(at), size_, normals_(at));
}

}  // namespace chaosweep
