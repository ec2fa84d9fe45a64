#include "codegen/pulses.hpp"

#include <algorithm>
#include <cmath>

#include "codegen/forms.hpp"

namespace chaosweep {
namespace {

/// The most that a sinusoid's argument may change in one step, in radians.
constexpr double longest_swing = 2.5;
/// The pulses of sin^n have the standard deviation 1 / sqrt(n). A step spans at most this many.
constexpr double pulse_widths = 4;
/// Up to this power the flat stretches of a sinusoid are too short to hide the next pulse.
constexpr double flat_power = 6;
/// exp and tanh are flat for large arguments, which may change by this plus half their size.
constexpr double flat_margin = 4;

/// For each node with sinusoids, the highest degree in sinusoids of any polynomial containing it.
std::map<Expr, double> highest_powers(const std::vector<Expr>& nodes) {
  std::map<Expr, double> degrees;  // In sinusoids, as a polynomial.
  for (const Expr node : nodes) {
    const Op op = node.op();
    const auto of = [&](int i) { return i < arity(op) ? degrees.at(node.operand(i)) : 0; };
    if (op == Op::sin || op == Op::cos) {
      degrees[node] = node.varies() ? 1 : 0;
    } else if (op == Op::multiply || op == Op::fma || op == Op::square) {
      degrees[node] = std::max(of(0) + of(op == Op::square ? 0 : 1), of(2));
    } else {
      degrees[node] = op == Op::pow && node.operand(1).op() == Op::number
                          ? of(0) * std::abs(node.operand(1).value())
                          : std::max(of(0), of(1));
    }
  }
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const Op op = node->op();
    for (int i = 0; i < arity(op) && op != Op::sin && op != Op::cos; ++i) {
      double& degree = degrees.at(node->operand(i));
      degree = degree > 0 ? std::max(degree, degrees.at(*node)) : 0;
    }
  }
  return degrees;
}

}  // namespace

std::vector<Reach> reaches_of(const std::vector<Expr>& functions) {
  const std::vector<Expr> nodes = walk(functions);
  const std::map<Expr, double> powers = highest_powers(nodes);
  std::map<std::pair<Expr, bool>, double> least;
  for (const Expr node : nodes) {
    const Op op = node.op();
    const bool flattens = op == Op::exp || op == Op::tanh;
    const bool pulses =
        (op == Op::sin || op == Op::cos) && (frequency_of(node) || powers.at(node) > flat_power);
    if (node.varies() && (flattens || pulses)) {
      const double distance =
          flattens ? flat_margin
                   : std::min(longest_swing, pulse_widths / std::sqrt(powers.at(node)));
      double& known = least.try_emplace({node.operand(0), flattens}, distance).first->second;
      known = std::min(known, distance);
    }
  }
  std::vector<Reach> reaches;
  reaches.reserve(least.size());
  for (const auto& [key, distance] : least) {
    reaches.push_back({key.first, distance, key.second});
  }
  return reaches;
}

}  // namespace chaosweep
