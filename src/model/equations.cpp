#include "model/equations.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "expression/derivative.hpp"
#include "input/reader.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

constexpr int max_order = 8;
/// Elimination writes n^3 operations into the kernel.
constexpr std::size_t max_coupled = 16;

/// coefficients . unknowns = constant
struct Row {
  std::vector<Expr> coefficients;
  Expr constant;
  const Source* source;
};

/// Gaussian elimination. It pivots on the diagonal where it can, which is safe for a mass matrix.
std::vector<Expr> eliminate(std::vector<Row> rows) {
  const std::size_t n = rows.size();
  for (std::size_t column = 0; column < n; ++column) {
    const auto first = rows.begin() + static_cast<std::ptrdiff_t>(column);
    const auto pivot = std::find_if(
        first, rows.end(), [&](const Row& row) { return !row.coefficients[column].is(0); });
    if (pivot == rows.end()) {
      first->source->refuse(
          "circular definition: the equations do not determine the highest derivatives");
    }
    std::iter_swap(first, pivot);
    for (std::size_t i = column + 1; i < n; ++i) {
      const Expr factor = rows[i].coefficients[column] / first->coefficients[column];
      for (std::size_t j = column + 1; j < n; ++j) {
        rows[i].coefficients[j] = rows[i].coefficients[j] - factor * first->coefficients[j];
      }
      rows[i].constant = rows[i].constant - factor * first->constant;
    }
  }
  std::vector<Expr> solution(n);
  for (std::size_t i = n; i-- > 0;) {
    Expr rest = rows[i].constant;
    for (std::size_t j = i + 1; j < n; ++j) {
      rest = rest - rows[i].coefficients[j] * solution[j];
    }
    solution[i] = rest / rows[i].coefficients[i];
  }
  return solution;
}

/// Replaces the unknowns that `values` still holds by the solution of `residuals` = 0.
void solve_coupled(const std::vector<std::pair<Expr, const Source*>>& residuals,
                   std::vector<Expr>& values) {
  std::vector<Expr> open;
  std::vector<Expr> zeros = values;
  for (Expr& value : zeros) {
    if (value.op() == Op::unknown) {
      open.push_back(value);
      value = value.graph().number(0);
    }
  }
  std::vector<Row> rows;
  for (const auto& [written, source] : residuals) {
    if (residuals.size() > max_coupled) {
      source->refuse(fmt::format(
          "more than the limit of {} equations are coupled in their highest derivatives",
          max_coupled));
    }
    const Expr residual = substitute(written, Op::unknown, values);
    Row row{{}, -substitute(residual, Op::unknown, zeros), source};
    const bool jumps = std::ranges::any_of(walk({&residual, 1}), [](Expr node) {
      return (node.op() == Op::sign || node.op() == Op::floor) && node.uses(Op::unknown);
    });
    for (const Expr unknown : open) {
      row.coefficients.push_back(derivative(residual, unknown));
      if (jumps || row.coefficients.back().uses(Op::unknown)) {
        source->refuse("circular definition: the highest derivatives must enter linearly");
      }
    }
    rows.push_back(std::move(row));
  }
  const std::vector<Expr> solution = eliminate(std::move(rows));
  for (std::size_t i = 0; i < open.size(); ++i) {
    values[open[i].index()] = solution[i];
  }
}

}  // namespace

Equations::Equations(const Value& text, bool leibniz) {
  Where where = text.where;
  for (const std::string_view line : split(text_of(text, "`equations`"), '\n')) {
    const Source source{line, where};
    std::vector<Token> tokens = tokenize(source, leibniz);
    where.line += where.line > 0 ? 1 : 0;
    if (tokens.empty()) {
      continue;
    }
    if (std::ranges::count_if(tokens, [](const Token& token) { return token.is("="); }) != 1) {
      source.refuse("syntax error: write one equation a line, with one `=`, such as x' = -x");
    }
    if (std::ranges::none_of(tokens, [](const Token& token) { return token.primes > 0; })) {
      source.refuse(
          "this line has no derivative, such as x'; a named expression goes in [parameters]");
    }
    if (lines_.size() == max_states) {
      source.refuse(fmt::format("the model has more than the limit of {} states", max_states));
    }
    lines_.push_back({source, std::move(tokens)});
  }
  if (lines_.empty()) {
    refuse(text.where, "`equations` is empty");
  }
  find_unknowns();
  for (const Unknown& unknown : unknowns_) {
    add_states(unknown);
  }
}

void Equations::find_unknowns() {
  const auto find = [&](const std::string& name) {
    return std::ranges::find(unknowns_, name, &Unknown::name);
  };
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const Token& first = lines_[i].tokens[0];
    lines_[i].defines =
        first.kind == Token::Kind::name && first.primes > 0 && lines_[i].tokens[1].is("=");
    if (lines_[i].defines && find(first.text) != unknowns_.end()) {
      lines_[i].source.refuse(quote(first.text) + " has two equations");
    }
    if (lines_[i].defines) {
      unknowns_.push_back({first.text, first.primes, i});
    }
  }
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    for (const Token& token : lines_[i].tokens) {
      if (lines_[i].defines || token.kind != Token::Kind::name || token.primes == 0 ||
          unknowns_.size() > max_states) {
        continue;
      }
      const auto known = find(token.text);
      if (known == unknowns_.end()) {
        unknowns_.push_back({token.text, token.primes, i});
      } else if (!lines_[known->line].defines) {
        known->order = std::max(known->order, token.primes);
      }
    }
  }
  std::ranges::stable_sort(unknowns_, {}, &Unknown::line);
  if (unknowns_.size() != lines_.size()) {
    lines_.back().source.refuse(fmt::format(
        "there are {} equations for the derivatives of {} names", lines_.size(), unknowns_.size()));
  }
}

void Equations::add_states(const Unknown& unknown) {
  const Source& source = lines_[unknown.line].source;
  if (unknown.order > max_order) {
    source.refuse(fmt::format("a derivative's order is above the limit of {}", max_order));
  }
  for (int order = 0; order < unknown.order; ++order) {
    states_.push_back(order == 0 ? unknown.name
                                 : unknown.name + "_" + std::string(order, 'd') + "ot");
    wheres_.push_back(source.where);
  }
  if (states_.size() > max_states) {
    source.refuse(fmt::format("the model has more than the limit of {} states", max_states));
  }
}

std::vector<Expr> Equations::solve(Scope& scope) const {
  Graph& graph = scope.graph();
  std::vector<Expr> rates;
  std::vector<Expr> values;
  for (const Unknown& unknown : unknowns_) {
    for (int order = 1; order < unknown.order; ++order) {
      rates.push_back(graph.leaf(Op::state, static_cast<int>(rates.size()) + 1));
    }
    values.push_back(graph.leaf(Op::unknown, static_cast<int>(values.size())));
    rates.push_back(values.back());
  }
  scope.set_rates(rates);

  std::vector<std::pair<Comparison, const Line*>> open;
  for (const Line& line : lines_) {
    open.emplace_back(parse_comparison(line.tokens, line.source, scope.vocabulary()), &line);
  }
  const auto solve_explicit = [&](const auto& equation) {
    const auto& [sides, line] = equation;
    const Expr right = line->defines ? substitute(sides.right, Op::unknown, values) : Expr();
    if (right && !right.uses(Op::unknown)) {
      values[sides.left.index()] = right;
    }
    return right && !right.uses(Op::unknown);
  };
  while (std::erase_if(open, solve_explicit) > 0) {
  }
  std::vector<std::pair<Expr, const Source*>> residuals;
  residuals.reserve(open.size());
  for (const auto& [sides, line] : open) {
    residuals.emplace_back(sides.left - sides.right, &line->source);
  }
  solve_coupled(residuals, values);

  for (Expr& rate : rates) {
    rate = substitute(rate, Op::unknown, values);
  }
  scope.set_rates(rates);
  return rates;
}

}  // namespace chaosweep
