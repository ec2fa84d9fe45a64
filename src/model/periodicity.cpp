#include "model/periodicity.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "expression/formula.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

/// The nodes that grow with `leaf`, as opposed to those that only repeat with it.
std::unordered_set<int> growing_nodes(const std::vector<Expr>& nodes, Expr leaf) {
  std::unordered_set<int> growing{leaf.id()};
  const auto grows = [&](Expr node) { return growing.contains(node.id()); };
  for (const Expr node : nodes) {
    const Op op = node.op();
    const bool periodic = op == Op::sin || op == Op::cos || op == Op::tan || op == Op::mod;
    if (!periodic && (grows(node.operand(0)) || grows(node.operand(1)))) {
      growing.insert(node.id());
    }
  }
  return growing;
}

/// `magnitude` bounds the terms that the values were summed from.
bool differ(double a, double b, double magnitude) {
  constexpr double rounding = 1e-11;
  return std::isfinite(a) && std::isfinite(b) && std::abs(a - b) > rounding * magnitude;
}

int first_containing(const std::vector<Expr>& rates, Expr node) {
  const auto holds = [&](Expr rate) { return std::ranges::count(walk({&rate, 1}), node) > 0; };
  return static_cast<int>(std::ranges::find_if(rates, holds) - rates.begin());
}

}  // namespace

int first_not_repeating(const Model& model, const Grid& grid, Expr leaf, Expr shift) {
  std::vector<Expr> probes = model.rates;
  const int states = static_cast<int>(model.rates.size());
  const std::vector<Expr> nodes = walk(model.rates);
  const std::unordered_set<int> growing = growing_nodes(nodes, leaf);
  const bool has_floor = std::ranges::any_of(
      nodes, [&](Expr node) { return node.op() == Op::floor && growing.contains(node.id()); });
  for (int i = 0; i < states; ++i) {
    if (growing.contains(model.rates[i].id()) && !has_floor) {
      return i;
    }
  }
  // Random trials rarely hit a narrow pulse, so the argument of each `sign` is compared too.
  std::vector<Expr> switches;
  for (const Expr node : nodes) {
    if (node.op() == Op::sign && !growing.contains(node.id())) {
      probes.push_back(call(Op::abs, node.operand(0)));
      switches.push_back(node);
    }
  }
  const Formula formula(probes);
  const Formula length(shift);
  std::vector<double> parameters = model.scope.values();
  std::vector<double> state(states);
  Random random(1);
  const std::vector<std::int64_t> points = grid.spanning_points();
  constexpr std::size_t least_trials = 64;
  for (std::size_t trial = 0; trial < std::max(points.size(), least_trials); ++trial) {
    grid.fill(points[trial % points.size()], parameters.data());
    const double step = length(Inputs<double>{parameters.data()})[0];
    const bool positive = random.below(2) == 0;
    std::ranges::generate(state,
                          [&] { return positive ? random.between(0, 1) : random.between(-3, 3); });
    Inputs<double> inputs{parameters.data(), state.data(), 0};
    double& moved = leaf.op() == Op::time ? inputs.time : state[leaf.index()];
    inputs.time = random.between(0, 3);
    moved = random.between(-2, 2) * step;
    const std::vector<double> before = formula(inputs);
    moved += step;
    const std::vector<double> after = formula(inputs);
    moved += step * random.between(0.1, 0.4);
    const std::vector<double> elsewhere = formula(inputs);
    for (std::size_t i = 0; i < probes.size(); ++i) {
      // A high harmonic magnifies the rounding of its argument.
      const double swing = 1e2 * std::abs(elsewhere[i] - after[i]);
      if (differ(before[i], after[i],
                 1 + std::abs(before[i]) + (std::isfinite(swing) ? swing : 0))) {
        return i < model.rates.size()
                   ? static_cast<int>(i)
                   : first_containing(model.rates, switches[i - model.rates.size()]);
      }
    }
  }
  return -1;
}

}  // namespace chaosweep
