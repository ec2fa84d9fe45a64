#include "codegen/factorisation.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "expression/derivative.hpp"
#include "expression/magnitude.hpp"
#include "model/overflow.hpp"

namespace chaosweep {
namespace {

/// About those of a full matrix of 100 states. More would take too long to compile.
constexpr std::size_t most_operations = 350'000;

/// The Jacobian, with df/dt as its last column. In the guarded form an entry that is not finite is
/// 0.
std::vector<Gradient> jacobian_of(const System& system) {
  const bool guarded = !system.plain_rates.empty();
  const std::vector<Expr>& rates = guarded ? system.plain_rates : system.rates;
  std::vector<Gradient> rows = gradients(rates);
  for (std::size_t i = 0; const Gradient& by_time : gradients(rates, Op::time)) {
    rows[i++][system.states()] = by_time.empty() ? system.graph().number(0) : by_time.at(0);
  }
  std::vector<Expr> entries;
  for (const Gradient& row : rows) {
    for (const auto& [column, entry] : row) {
      entries.push_back(entry);
    }
  }
  entries = guarded ? without_overflow(entries) : entries;
  for (auto next = entries.begin(); Gradient & row : rows) {
    for (auto& [column, entry] : row) {
      entry = guarded && next->varies() ? call(Op::when, 1 / absolute(*next), *next) : *next;
      ++next;
    }
  }
  return rows;
}

}  // namespace

std::optional<Factorisation> factorise(const System& system) {
  Graph& graph = system.graph();
  const int size = system.states();
  std::vector<Gradient> rows = jacobian_of(system);
  Factorisation result;
  std::vector<std::set<int>> columns(size);
  for (int i = 0; i < size; ++i) {
    result.factors.push_back(rows[i].extract(size).mapped());
    result.solution.push_back(graph.leaf(Op::state, i));
    rows[i].try_emplace(i, graph.number(0));
    for (auto& [j, entry] : rows[i]) {
      entry = (i == j ? graph.leaf(Op::unknown) : graph.number(0)) - entry;
      columns[j].insert(i);
    }
  }
  const auto stored = [&](Expr factor) {
    if (factor.is_constant()) {
      return factor;
    }
    result.factors.push_back(factor);
    return graph.leaf(Op::unknown, static_cast<int>(result.factors.size()) - 1);
  };
  std::vector<Expr>& x = result.solution;
  std::vector<int> left(size);
  std::iota(left.begin(), left.end(), 0);
  std::vector<int> order;
  for (std::size_t operations = 0; !left.empty();) {
    // Markowitz's rule.
    const auto fill = [&](int k) { return (rows[k].size() - 1) * (columns[k].size() - 1); };
    const int k = order.emplace_back(std::ranges::min(left, {}, fill));
    std::erase(left, k);
    if ((operations += fill(k)) > most_operations) {
      return {};
    }
    const Expr inverse = 1 / rows[k].extract(k).mapped();
    columns[k].erase(k);
    for (const int i : columns[k]) {
      const Expr multiplier = rows[i].extract(k).mapped() * inverse;
      for (const auto& [j, entry] : rows[k]) {
        Expr& target = rows[i].try_emplace(j, graph.number(0)).first->second;
        target = target - multiplier * entry;
        columns[j].insert(i);
      }
      x[i] = x[i] - stored(multiplier) * x[k];
    }
    for (const auto& [j, entry] : rows[k]) {
      columns[j].erase(k);
    }
    rows[k][k] = inverse;
  }
  for (const int k : std::vector(order.rbegin(), order.rend())) {
    for (const auto& [j, entry] : rows[k]) {
      x[k] = j == k ? x[k] : x[k] - stored(entry) * x[j];
    }
    x[k] = x[k] * stored(rows[k].at(k));
  }
  return result;
}

}  // namespace chaosweep
