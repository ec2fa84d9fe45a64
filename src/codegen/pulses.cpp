#include "codegen/pulses.hpp"

#include <algorithm>
#include <cmath>

#include "codegen/forms.hpp"
#include "expression/derivative.hpp"
#include "expression/enclosure.hpp"
#include "expression/functions.hpp"
#include "expression/magnitude.hpp"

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
/// So is the reciprocal of a polynomial of this degree or more. A step may move such a polynomial
/// by twice its value, which takes it at most half way to its dip.
constexpr double flat_degree = 4;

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

/// For each node, its degree as a polynomial in the states and the time; infinite if it is none.
std::map<Expr, double> polynomial_degrees(const std::vector<Expr>& nodes) {
  std::map<Expr, double> degrees{{Expr(), 0}};
  for (const Expr node : nodes) {
    const Op op = node.op();
    const double a = degrees.at(node.operand(0));
    const double b = degrees.at(node.operand(1));
    double& degree = degrees[node] = HUGE_VAL;
    if (!node.varies() || arity(op) == 0) {
      degree = node.varies() ? 1 : 0;
    } else if (op == Op::multiply || op == Op::fma || op == Op::square) {
      degree = std::max(a + (op == Op::square ? a : b), degrees.at(node.operand(2)));
    } else if (op == Op::add || op == Op::subtract || op == Op::negate ||
               (op == Op::divide && b == 0)) {
      degree = std::max(a, b);
    }
  }
  return degrees;
}

/// The operations of the forcing.
std::vector<Expr> forcing_of(const System& system) {
  std::map<Expr, bool> known{{Expr(), true}};
  std::vector<Expr> forcing;
  for (const Expr node : walk(system.functions())) {
    known[node] = node.op() == Op::state ? !system.rates[node.index()].varies()
                                         : known.at(node.operand(0)) && known.at(node.operand(1));
    if (known.at(node) && node.varies() && arity(node.op()) > 0) {
      forcing.push_back(node);
    }
  }
  return forcing;
}

}  // namespace

std::vector<Reach> reaches_of(const std::vector<Expr>& functions) {
  const std::vector<Expr> nodes = walk(functions);
  const std::map<Expr, double> powers = highest_powers(nodes);
  const std::map<Expr, double> degrees = polynomial_degrees(nodes);
  std::map<std::pair<Expr, double>, double> least;
  const auto limit = [&](Expr argument, double distance, double share) {
    double& known = least.try_emplace({argument, share}, distance).first->second;
    known = std::min(known, distance);
  };
  for (const Expr node : nodes) {
    const Op op = node.op();
    const Expr below = node.operand(1);
    if ((op == Op::exp || op == Op::expm1 || op == Op::tanh || op == Op::erf) &&
        node.uses(Op::state)) {
      limit(node.operand(0), flat_margin, 0.5);
    } else if ((op == Op::sin || op == Op::cos) && node.varies() &&
               (frequency_of(node) || powers.at(node) > flat_power)) {
      limit(node.operand(0), std::min(longest_swing, pulse_widths / std::sqrt(powers.at(node))), 0);
    } else if (op == Op::divide && below.uses(Op::state) && degrees.at(below) >= flat_degree &&
               std::isfinite(degrees.at(below)) && below.op() != Op::multiply &&
               below.op() != Op::square) {
      limit(below, 0, 2);
    }
  }
  std::vector<Reach> reaches;
  reaches.reserve(least.size());
  for (const auto& [key, distance] : least) {
    reaches.push_back({key.first, distance, key.second});
  }
  return reaches;
}

Expr longest_step(const System& system) {
  Expr step = system.graph().leaf(Op::unknown);
  // A limit that is NaN is passed over.
  const auto limit = [&](Expr longest) {
    step = call(Op::when, step - longest, longest) +
           call(Op::when, 1 - call(Op::when, step - longest, step.graph().number(1)), step);
  };
  for (const auto& [argument, distance, share] : reaches_of(system.functions())) {
    const Expr room = distance + share * absolute(argument);
    const Expr speed = time_derivative(argument, system.rates);
    limit(room / absolute(speed));
    if (const Expr acceleration = time_derivative(speed, system.rates); !acceleration.is(0)) {
      limit(call(Op::sqrt, 2 * room / absolute(acceleration)));
    }
  }
  return step;
}

std::vector<Expr> forcing_tests(const System& system) {
  Graph& graph = system.graph();
  const std::vector<Expr> forcing = forcing_of(system);
  const std::map<Expr, double> degrees = polynomial_degrees(walk(forcing));
  const auto at_end = [&](Expr leaf) {
    const Expr step = graph.leaf(Op::unknown);
    return leaf + (leaf.op() == Op::time ? step : system.rates[leaf.index()] * step);
  };
  const auto within = enclose(forcing, [&](Expr leaf) {
    return Enclosure{call(Op::min, leaf, at_end(leaf)), call(Op::max, leaf, at_end(leaf))};
  });
  const auto ever = enclose(forcing, [&](Expr /*leaf*/) {
    return Enclosure{graph.number(-HUGE_VAL), graph.number(HUGE_VAL)};
  });
  const auto end_of = [&](Expr node) {
    return rewrite({&node, 1}, [&](Expr original, Expr rebuilt) {
      return arity(original.op()) == 0 && original.varies() ? at_end(original) : rebuilt;
    })[0];
  };
  std::vector<Expr> tests;
  for (const Expr node : forcing) {
    const Op op = node.op();
    const Expr below = node.operand(1);
    const Enclosure& range = within.at(node);
    const bool high_power = op == Op::square && std::isfinite(degrees.at(node)) &&
                            degrees.at(node) > flat_power && degrees.at(node.operand(0)) > 1;
    if (op == Op::exp || op == Op::pow || high_power) {
      tests.push_back(0.25 * range.high / call(Op::max, node, end_of(node)));
    }
    if (op == Op::exp || op == Op::pow || op == Op::tanh || op == Op::erf || op == Op::atan) {
      tests.push_back(3 * (range.high - range.low) / (ever.at(node).high - ever.at(node).low));
    }
    if (op == Op::divide && below.varies() && !is_removable(below)) {
      // The same two tests, for 1 / below. Where that changes sign it has a pole, and no pulse.
      const Expr nearest = within.at(below).nearest();
      const Expr at_ends = call(Op::min, absolute(below), absolute(end_of(below)));
      tests.push_back(call(Op::when, call(Op::sign, below) * call(Op::sign, end_of(below)),
                           0.25 * at_ends / nearest));
      tests.push_back(3 * ever.at(below).nearest() *
                      (1 / nearest - 1 / within.at(below).farthest()));
    }
  }
  std::erase_if(tests, [](Expr test) { return !test.varies(); });
  return tests;
}

}  // namespace chaosweep
