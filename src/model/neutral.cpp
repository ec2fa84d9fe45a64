#include "model/neutral.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "expression/formula.hpp"

namespace chaosweep {
namespace {

/// What becomes of the rates when some leaves all grow by the same amount. Each expression is the
/// constant factor by which a part of them grows with it.
struct Shift {
  Shift(std::span<const Expr> rates, const std::function<bool(Expr)>& moves) {
    Graph& graph = rates[0].graph();
    std::map<Expr, Expr> factors{{Expr(), graph.number(0)}};
    for (const Expr node : walk(rates)) {
      factors[node] = arity(node.op()) == 0 ? graph.number(moves(node) ? 1 : 0)
                                            : factor_of(node, factors.at(node.operand(0)),
                                                        factors.at(node.operand(1)));
    }
    for (const Expr rate : rates) {
      others.push_back(factors.at(rate));
    }
  }

  Expr factor_of(Expr node, Expr a, Expr b) {
    const Op op = node.op();
    const bool steady_b = arity(op) == 2 && node.operand(1).is_constant();
    if (op == Op::add || op == Op::subtract || op == Op::negate) {
      return op == Op::negate ? -a : call(op, a, b);
    }
    if ((op == Op::multiply || op == Op::divide) && steady_b) {
      return call(op, a, node.operand(1));
    }
    if (op == Op::multiply && node.operand(0).is_constant()) {
      return node.operand(0) * b;
    }
    if (op == Op::sin || op == Op::cos || op == Op::tan) {
      periodic.push_back(op == Op::tan ? 2 * a : a);
    } else if (op == Op::mod && steady_b) {
      periodic.push_back(2 * std::numbers::pi * a / node.operand(1));
    } else {
      others.insert(others.end(), {a, b});
    }
    return node.graph().number(0);
  }

  std::vector<Expr> periodic;  ///< The arguments of periodic functions.
  std::vector<Expr> others;    ///< The rates, and the operands of other nonlinear operations.
};

bool all_vanish(std::vector<Expr> constants, const Model& model, const Grid& grid) {
  std::erase_if(constants, [](Expr constant) { return constant.is(0); });
  const Formula formula(constants);
  std::vector<double> parameters = model.scope.values();
  return constants.empty() || std::ranges::all_of(grid.spanning_points(), [&](std::int64_t point) {
           grid.fill(point, parameters.data());
           return std::ranges::count(formula(Inputs<double>{parameters.data()}), 0.0) ==
                  std::ssize(constants);
         });
}

std::vector<int> states_in(Expr root) {
  std::vector<int> states;
  for (const Expr node : walk({&root, 1})) {
    if (node.op() == Op::state) {
      states.push_back(node.index());
    }
  }
  return states;
}

/// The states that feed back on nothing, directly or through others of their kind.
std::vector<char> passive_states(const Model& model) {
  std::vector<int> readers(model.states.size());
  for (const Expr function : model.all_functions()) {
    std::ranges::for_each(states_in(function), [&](int state) { ++readers[state]; });
  }
  std::vector<char> passive(readers.size());
  for (auto next = readers.begin(); (next = std::ranges::find(readers, 0)) != readers.end();) {
    *next = -1;
    passive[next - readers.begin()] = 1;
    std::ranges::for_each(states_in(model.rates[next - readers.begin()]),
                          [&](int state) { --readers[state]; });
  }
  return passive;
}

/// For each state, the first of those that it is joined to by differences or within a sine.
std::vector<int> joined_states(std::span<const Expr> rates, int states) {
  std::vector<int> first(states);
  std::iota(first.begin(), first.end(), 0);
  for (const Expr node : walk(rates)) {
    const bool difference = node.op() == Op::subtract && node.operand(0).op() == Op::state &&
                            node.operand(1).op() == Op::state;
    if (!difference && node.op() != Op::sin && node.op() != Op::cos) {
      continue;
    }
    const std::vector<int> members = states_in(node);
    for (const int member : members) {
      const auto [low, high] = std::minmax({first[members[0]], first[member]});
      if (low != high) {
        std::ranges::replace(first, high, low);
      }
    }
  }
  return first;
}

}  // namespace

Neutral::Neutral(const Model& model, const Grid& grid)
    : reference(model.states.size(), -1), clock_frequencies(model.states.size()) {
  const int states = static_cast<int>(model.states.size());
  const std::vector<char> passive = passive_states(model);
  // If every state is passive, the orbit is made of nothing else.
  const bool has_core = std::ranges::count(passive, 0) > 0;
  std::vector<Expr> rates;
  for (int i = 0; i < states; ++i) {
    if (has_core && passive[i] != 0) {
      reference[i] = i;
    } else {
      rates.push_back(model.rates[i]);
    }
  }
  std::ranges::copy(model.event_functions(), std::back_inserter(rates));
  const auto frequencies_of = [&](Expr leaf) {
    Shift shift(rates, [&](Expr other) { return other == leaf; });
    std::erase_if(shift.periodic, [](Expr frequency) { return frequency.is(0); });
    return all_vanish(shift.others, model, grid) ? shift.periodic : std::vector<Expr>();
  };
  time_frequencies = frequencies_of(model.scope.graph().leaf(Op::time));
  const std::vector<int> joined = joined_states(rates, states);
  for (int i = 0; i < states; ++i) {
    if (reference[i] < 0 && model.rates[i].is_constant() && model.angle_index(i) < 0) {
      clock_frequencies[i] = frequencies_of(model.scope.graph().leaf(Op::state, i));
    }
    if (std::ranges::count(joined, i) < 2) {
      continue;
    }
    const Shift shift(
        rates, [&](Expr leaf) { return leaf.op() == Op::state && joined[leaf.index()] == i; });
    if (all_vanish(shift.periodic, model, grid) && all_vanish(shift.others, model, grid)) {
      for (int member = i; member < states; ++member) {
        reference[member] = joined[member] == i ? i : reference[member];
      }
    }
  }
  for (int i = 0; i < states; ++i) {
    if (reference[i] >= 0) {
      clock_frequencies[i].clear();
    }
  }
}

double fundamental(std::span<const double> frequencies) {
  constexpr int most_harmonics = 32;
  const auto first = std::ranges::find_if(frequencies, [](double each) { return each != 0; });
  if (first == frequencies.end()) {
    return 0;
  }
  for (int harmonic = 1; harmonic <= most_harmonics; ++harmonic) {
    const double candidate = std::abs(*first) / harmonic;
    if (std::ranges::all_of(frequencies, [&](double each) {
          return std::abs(each / candidate - std::round(each / candidate)) < 1e-9;
        })) {
      return candidate;
    }
  }
  return std::abs(*first);
}

}  // namespace chaosweep
