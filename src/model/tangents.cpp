#include "model/tangents.hpp"

#include <cassert>
#include <numbers>

#include "expression/derivative.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

using Exprs = std::vector<Expr>;

Expr dot(const Exprs& a, const Exprs& b) {
  Expr sum = a[0] * b[0];
  for (std::size_t i = 1; i < a.size(); ++i) {
    sum = sum + a[i] * b[i];
  }
  return sum;
}

/// One step of modified Gram-Schmidt. Extends the basis, and returns the norm of the new component.
Expr extend(std::vector<Exprs>& basis, Exprs vector) {
  for (const Exprs& unit : basis) {
    const Expr along = dot(vector, unit);
    for (std::size_t i = 0; i < vector.size(); ++i) {
      vector[i] = vector[i] - along * unit[i];
    }
  }
  const Expr length = call(Op::sqrt, dot(vector, vector));
  for (Expr& component : vector) {
    component = component * (1 / length);
  }
  basis.push_back(std::move(vector));
  return length;
}

}  // namespace

System with_tangents(System system, int count, std::span<const Expr> constraints,
                     std::span<const Expr> scales) {
  assert(system.discrete.empty());
  Graph& graph = system.graph();
  const Exprs rates = system.rates;
  const int states = system.states();
  std::vector<Exprs> basis;
  for (const Expr constraint : constraints) {
    Exprs gradient;
    for (int i = 0; i < states; ++i) {
      gradient.push_back(scales[i] * derivative(constraint, graph.leaf(Op::state, i)));
    }
    extend(basis, gradient);
  }
  // Vectors in general position: an axis may span an invariant subspace that hides an exponent.
  Random random(1);
  for (int v = 0; v < count; ++v) {
    Exprs tangent;
    Exprs scaled;
    for (int i = 0; i < states; ++i) {
      tangent.push_back(
          system.add_state(((i == v ? 1 : 0) + random.between(0.2, 0.7)) * scales[i], scales[i]));
      scaled.push_back(tangent[i] * (1 / scales[i]));
    }
    const Exprs changes = differentiate(
        rates, [&](Expr leaf) { return leaf.op() == Op::state ? tangent[leaf.index()] : Expr(); });
    // The growth so far is fraction * 2^exponent, which cannot overflow.
    const Expr fraction = system.add_discrete(graph.number(1));
    const Expr exponent = system.add_discrete(graph.number(0));
    const Expr growth = fraction * extend(basis, scaled);
    system.post_step.push_back({fraction, call(Op::binary_fraction, growth)});
    system.post_step.push_back({exponent, exponent + call(Op::binary_exponent, growth)});
    for (int i = 0; i < states; ++i) {
      system.rates[tangent[i].index()] = changes[i];
      system.post_step.push_back({tangent[i], scales[i] * basis.back()[i]});
    }
  }
  return system;
}

double log_growth(const System& system, int vector, const double* before, const double* after) {
  const int fraction = system.first_discrete() + 2 * vector;
  return compute(Op::log, after[fraction] / before[fraction]) +
         std::numbers::ln2 * (after[fraction + 1] - before[fraction + 1]);
}

}  // namespace chaosweep
