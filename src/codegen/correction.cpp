#include "codegen/correction.hpp"

#include "expression/derivative.hpp"
#include "kernels/math/series.hpp"

namespace chaosweep {
namespace {

using Vector = std::vector<Expr>;

/// The time derivative, when the other leaves change at the `rates` given. It writes x^(a - 1) as
/// x^a / x, since another `pow` costs far more than a division.
Vector change_of(const Vector& functions, const std::map<Expr, Expr>& rates) {
  std::map<Expr, Expr> lower_powers;
  for (const Expr node : walk(functions)) {
    if (node.op() == Op::pow && node.varies()) {
      const Expr base = node.operand(0);
      lower_powers[call(Op::pow, base, -1 + node.operand(1))] = node * (1 / base);
    }
  }
  const Vector changes = differentiate(functions, [&](Expr leaf) {
    return rates.contains(leaf) ? rates.at(leaf)
                                : leaf.graph().number(leaf.op() == Op::time ? 1 : 0);
  });
  return rewrite(changes, [&](Expr original, Expr rebuilt) {
    return original.op() == Op::pow && lower_powers.contains(original) ? lower_powers.at(original)
                                                                       : rebuilt;
  });
}

Vector with_reciprocals(const Vector& functions) {
  return rewrite(functions, [](Expr /*original*/, Expr node) {
    return node.op() == Op::divide && node.operand(1).varies()
               ? node.operand(0) * (1 / node.operand(1))
               : node;
  });
}

}  // namespace

std::vector<int> integrands_of(const System& system) {
  std::vector<int> integrands;
  for (int i = 0; i < system.states(); ++i) {
    const int velocity = system.velocity_of(i);
    integrands.push_back(velocity >= 0 && system.velocity_of(velocity) < 0 ? velocity : -1);
  }
  return integrands;
}

// L d and L L d come from the derivatives of f along one curve through X. With the velocity
// X' - d / 2, the first is X'' + u, where u = L d + J d / 2. With the acceleration X'' - 2 u, the
// second is X''' + L L d.
std::vector<Expr> correction(const System& system, int order) {
  Graph& graph = system.graph();
  const int states = system.states();
  const std::vector<int> integrands = integrands_of(system);
  const auto given = [&](int i, int derivative) {
    return graph.leaf(Op::unknown, 3 * i + derivative - 1);
  };
  const Expr h = graph.leaf(Op::unknown, 3 * states);
  const auto velocity = [&](int i) { return graph.leaf(Op::unknown, 3 * states + 1 + i); };
  const auto acceleration = [&](int i) { return velocity(states + i); };
  const double n = order + 3;

  std::map<Expr, Expr> motion;
  for (int i = 0; i < states; ++i) {
    motion[graph.leaf(Op::state, i)] = velocity(i);
    motion[velocity(i)] = acceleration(i);
  }
  const Vector f = with_reciprocals(system.rates);
  const Vector first = with_reciprocals(change_of(f, motion));
  const Vector second = with_reciprocals(change_of(first, motion));

  std::map<Expr, Expr> curve;
  Vector d;
  for (int i = 0; i < states; ++i) {
    d.push_back(integrands[i] >= 0 ? graph.number(0) : f[i] - given(i, 1));
    curve[velocity(i)] = integrands[i] >= 0 ? f[i] : given(i, 1) - 0.5 * d[i];
  }
  std::map<Expr, Expr> along_defect{{graph.leaf(Op::time), graph.number(0)}};
  Vector u = replace(first, curve);
  for (int i = 0; i < states; ++i) {
    const int v = integrands[i];
    u[i] = v >= 0 ? -0.5 * d[v] : u[i] - 2 * given(i, 2);
    curve[acceleration(i)] = v >= 0 ? f[v] : 2 * (given(i, 2) - u[i]);
    along_defect[graph.leaf(Op::state, i)] = d[i];
  }
  const Vector jerks = replace(second, curve);
  const Vector jd = with_reciprocals(change_of(f, along_defect));

  const double m = (n - 1) * (n - 2);
  const Expr h2 = h * h;
  const Expr h3 = h2 * h;
  Vector result;
  Vector errors(states, graph.number(0));
  for (int i = 0; i < states; ++i) {
    const int v = integrands[i];
    const Expr zeroth = h * d[i];
    const Expr once = h2 * (v >= 0 ? -d[v] : u[i] - 0.5 * jd[i]);
    const Expr twice = h3 * (v >= 0 ? -2 * u[v] : jerks[i] - 6 * given(i, 3));
    result.push_back(3 / n * zeroth - 3 / (n * (n - 1)) * once + 1 / (n * m) * twice);
    if (v < 0) {
      // The error estimate: the difference from the quadrature with one derivative fewer.
      const Expr last = result[i] - 2 / (n - 1) * zeroth + 1 / m * once;
      errors[i] = call(Op::abs, last) +
                  1 / (order * kernel::correction_gain(order)) * call(Op::abs, zeroth);
    }
  }
  result.insert(result.end(), errors.begin(), errors.end());
  return result;
}

std::vector<Expr> event_rates(const System& system) {
  std::map<Expr, Expr> motion;
  for (int i = 0; i < system.states(); ++i) {
    motion[system.graph().leaf(Op::state, i)] = system.rates[i];
  }
  const Vector functions = system.functions();
  return change_of({functions.begin() + system.states(), functions.end()}, motion);
}

}  // namespace chaosweep
