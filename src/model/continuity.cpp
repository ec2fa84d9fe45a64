#include "model/continuity.hpp"

#include <algorithm>

#include "expression/derivative.hpp"
#include "expression/magnitude.hpp"
#include "model/random.hpp"
#include "model/switches.hpp"

namespace chaosweep {
namespace {

/// Analytic functions that agree at random points agree everywhere. Others must be the same.
bool are_equal(Expr a, Expr b, const Problem& problem) {
  const std::vector<Expr> sides{a, b};
  if (a == b || !first_switch(sides).empty()) {
    return a == b;
  }
  const Formula formula(std::vector{a - b, magnitudes(sides)[0] + magnitudes(sides)[1]});
  Random random(1);
  int agreements = 0;
  for (const std::int64_t point : problem.grid.spanning_points()) {
    InitialCondition at = problem.initial_condition(point);
    for (int trial = 0; trial < 8; ++trial) {
      for (double& value : at.state) {
        value = (value != 0 ? value : 1) * random.between(0.5, 2);
      }
      const std::vector<double> values = formula(Inputs<double>{
          at.parameters.data(), at.state.data(), random.between(0, at.clock.tick())});
      if (std::abs(values[0]) > 1e-12 * values[1]) {
        return false;
      }
      agreements += std::isfinite(values[0]) ? 1 : 0;
    }
  }
  return agreements > 0;
}

}  // namespace

Expr on_surface(Expr expression, Expr guard) {
  const Expr zero = guard.graph().number(0);
  expression = replace(expression, {{guard, zero}});
  for (const Expr leaf : walk({&guard, 1})) {
    const Expr slope = leaf.op() == Op::state ? derivative(guard, leaf) : zero;
    if (!slope.is(0) && slope.is_constant() && first_switch({&guard, 1}).empty()) {
      return replace(expression, {{leaf, -replace(guard, {{leaf, zero}}) / slope}});
    }
  }
  return expression;
}

std::string first_state_jump(const Problem& problem) {
  for (const Expr rate : problem.model.rates) {
    for (const Expr node : walk({&rate, 1})) {
      const Op op = node.op();
      if (!node.uses(Op::state) ||
          (op != Op::sign && op != Op::floor && op != Op::mod && op != Op::atan2)) {
        continue;
      }
      const auto branch = [&](double side) {
        return on_surface(replace(rate, {{node, node.graph().number(side)}}), node.operand(0));
      };
      if (op != Op::sign || !are_equal(branch(1), branch(-1), problem)) {
        return std::string(name_of(op));
      }
    }
  }
  return "";
}

}  // namespace chaosweep
