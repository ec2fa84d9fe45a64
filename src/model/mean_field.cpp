#include "model/mean_field.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

namespace chaosweep {
namespace {

/// A shorter sum is cheaper as it is.
constexpr std::size_t least_terms = 4;

/// The sum of some states, each times a number, and of a constant.
struct Linear {
  /// Returns false if the node has another form, or is too long to be a difference of phases.
  bool add(Expr node, double factor, int depth = 0) {
    const Expr a = node.operand(0);
    const Expr b = node.operand(1);
    if (node.is_constant()) {
      constant = constant + factor * node;
    } else if (node.op() == Op::state) {
      factors[node.index()] += factor;
    } else if (depth > 4) {
      return false;
    } else if (node.op() == Op::add || node.op() == Op::subtract) {
      return add(a, factor, depth + 1) &&
             add(b, node.op() == Op::add ? factor : -factor, depth + 1);
    } else {
      return node.op() == Op::multiply && a.op() == Op::number &&
             add(b, factor * a.value(), depth + 1);
    }
    return true;
  }

  Expr constant;
  std::map<int, double> factors = {};
};

/// weight * op(a difference of two angles, times a number, plus a constant)
struct Coupling {
  Expr weight;
  Op op;
  Linear argument;
};

std::optional<Coupling> coupling_of(Expr term, const std::vector<int>& angles) {
  Expr weight = term.graph().number(1);
  while (term.op() == Op::multiply || term.op() == Op::divide || term.op() == Op::negate) {
    const Expr a = term.operand(0);
    const Expr b = term.operand(1);
    if (b && !b.is_constant() && !(term.op() == Op::multiply && a.is_constant())) {
      return {};
    }
    weight = !b ? -weight : (b.is_constant() ? call(term.op(), weight, b) : weight * a);
    term = !b || b.is_constant() ? a : b;
  }
  Linear argument{term.graph().number(0)};
  if ((term.op() != Op::sin && term.op() != Op::cos) || !argument.add(term.operand(0), 1) ||
      argument.factors.size() != 2) {
    return {};
  }
  const auto [first, factor] = *argument.factors.begin();
  const auto [second, other] = *argument.factors.rbegin();
  const bool fits = factor == -other && std::ranges::binary_search(angles, first) &&
                    std::ranges::binary_search(angles, second);
  return fits ? std::optional(Coupling{weight, term.op(), argument}) : std::nullopt;
}

/// The sum of weight * op(harmonic * (x_j - x_own) + lag), given the weight of each j.
Expr factored(Op op, double harmonic, Expr lag, int own, std::map<int, Expr> weights) {
  Graph& graph = lag.graph();
  Expr common = weights.begin()->second;
  Expr own_term = graph.number(0);
  if (std::ranges::all_of(weights, [&](const auto& entry) { return entry.second == common; })) {
    weights[own] = common;
    std::ranges::for_each(weights, [&](auto& entry) { entry.second = graph.number(1); });
    own_term = call(op, lag);
  } else {
    common = graph.number(1);
  }
  Expr sines = graph.number(0);
  Expr cosines = sines;
  for (const auto& [state, weight] : weights) {
    const Expr phase = harmonic * graph.leaf(Op::state, state) + lag;
    sines = sines + weight * call(Op::sin, phase);
    cosines = cosines + weight * call(Op::cos, phase);
  }
  const Expr sine = call(Op::sin, harmonic * graph.leaf(Op::state, own));
  const Expr cosine = call(Op::cos, harmonic * graph.leaf(Op::state, own));
  return common *
         ((op == Op::sin ? sines * cosine - cosines * sine : cosines * cosine + sines * sine) -
          own_term);
}

Expr regrouped(Expr sum, const std::vector<int>& angles) {
  std::vector<std::pair<Expr, std::optional<Coupling>>> terms;
  std::map<int, std::size_t> counts;
  for (Expr rest = sum; rest; rest = rest.op() == Op::add ? rest.operand(0) : Expr()) {
    const Expr term = rest.op() == Op::add ? rest.operand(1) : rest;
    if (const std::optional<Coupling>& coupling =
            terms.emplace_back(term, coupling_of(term, angles)).second) {
      for (const auto& [state, factor] : coupling->argument.factors) {
        ++counts[state];
      }
    }
  }
  const auto own = std::ranges::max_element(counts, {}, &decltype(counts)::value_type::second);
  if (own == counts.end() || own->second < least_terms) {
    return sum;
  }
  Expr total = sum.graph().number(0);
  std::map<std::tuple<Op, double, Expr>, std::map<int, Expr>> groups;
  std::ranges::reverse(terms);
  for (auto& [term, coupling] : terms) {
    if (!coupling || coupling->argument.factors.erase(own->first) == 0) {
      total = total + term;
      continue;
    }
    const auto [other, harmonic] = *coupling->argument.factors.begin();
    Expr& weight = groups[{coupling->op, harmonic, coupling->argument.constant}][other];
    weight = weight ? weight + coupling->weight : coupling->weight;
  }
  // A lag for each pair leaves nothing to share.
  if (groups.size() * least_terms > own->second) {
    return sum;
  }
  for (const auto& [form, weights] : groups) {
    total = total +
            factored(std::get<0>(form), std::get<1>(form), std::get<2>(form), own->first, weights);
  }
  return total;
}

}  // namespace

std::vector<Expr> with_mean_fields(std::span<const Expr> functions,
                                   const std::vector<int>& angles) {
  if (angles.size() <= least_terms) {
    return {functions.begin(), functions.end()};
  }
  // A sum is whole where something other than a longer sum uses it.
  std::set<Expr> whole(functions.begin(), functions.end());
  for (const Expr node : walk(functions)) {
    whole.insert({node.op() == Op::add ? Expr() : node.operand(0), node.operand(1)});
  }
  return rewrite(functions, [&](Expr original, Expr rebuilt) {
    return rebuilt.op() == Op::add && whole.contains(original) ? regrouped(rebuilt, angles)
                                                               : rebuilt;
  });
}

}  // namespace chaosweep
