#include "codegen/tables.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

/// More tables than this would crowd the series out of the first-level cache.
constexpr std::size_t most_folded_terms = 12;

}  // namespace

int Tables::entry(Emitter& out, Expr factor, Expr frequency, bool folded) {
  const auto [place, added] = slots_.try_emplace({factor, frequency, folded});
  if (added) {
    const int order = program_.order;
    place->second = program_.allocate(order + 1);
    const auto scaled = [&](int value, double by) {
      return tables_.compute(Op::multiply, value, tables_.literal(by));
    };
    std::vector<int> entries;
    for (int k = 0; k <= order; ++k) {
      const int n = folded ? k + 1 : k;
      if (frequency && k >= 2) {
        const int squared = tables_.value(call(Op::square, frequency));
        entries.push_back(
            tables_.compute(Op::multiply, entries[k - 2], scaled(squared, -1.0 / (n * (n - 1)))));
      } else {
        entries.push_back(scaled(tables_.value(factor), 1.0 / std::max(n, 1)));
      }
      tables_.emit({Code::store, entries[k], place->second + k});
    }
  }
  return out.emit({Code::table_term, place->second});
}

std::map<int, std::vector<Term>> folded_rates(const std::vector<Expr>& functions, int states) {
  std::map<Expr, int> uses;
  for (const Expr function : functions) {
    ++uses[function];
  }
  for (const Expr node : walk(functions)) {
    for (int i = 0; i < arity(node.op()); ++i) {
      ++uses[node.operand(i)];
    }
    for (const ChainTerm& link : chain_terms_of(node)) {
      if (link.operand.op() == Op::state) {
        ++uses[functions[link.operand.index()]];
      }
    }
  }
  std::map<int, std::vector<Term>> folded;
  std::size_t count = 0;
  for (int i = 0; i < states; ++i) {
    const std::vector<Term> terms = terms_of(functions[i]);
    const auto is_unit = [](const Term& term) { return term.factor.is(1) || term.factor.is(-1); };
    const bool pays = std::ranges::none_of(terms, is_unit) ||
                      std::ranges::any_of(terms, is_harmonic, &Term::core);
    if (pays && !terms.empty() && uses[functions[i]] == 1 &&
        count + terms.size() <= most_folded_terms) {
      count += terms.size();
      folded[i] = terms;
    }
  }
  return folded;
}

}  // namespace chaosweep
