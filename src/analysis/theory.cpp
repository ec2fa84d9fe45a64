#include "analysis/theory.hpp"

#include <algorithm>
#include <cmath>

namespace chaosweep {

Theory::Theory(const Problem& problem) : problem_(problem) {
  std::vector<Expr> values;
  for (const NamedExpr& entry : problem.model.theory) {
    std::string words = entry.name;
    std::ranges::replace(words, '_', ' ');
    const bool exact = entry.approximation.empty();
    variables_.push_back(model_variable(problem.model, entry.name, "theory_" + entry.name,
                                        words + (exact ? " (theory)" : " (approximation)")));
    if (!exact) {
      variables_.back().attributes.push_back({"approximation", entry.approximation});
    }
    values.push_back(entry.value);
  }
  formula_ = Formula(values);
}

std::vector<Column> Theory::blank(std::size_t rows) const {
  std::vector<Column> columns;
  for (const Variable& variable : variables_) {
    columns.emplace_back(variable, rows);
  }
  return columns;
}

void Theory::fill(const InitialCondition& initial, std::vector<Column>& columns,
                  std::size_t row) const {
  const std::vector<double> values = formula_(Inputs<double>{initial.parameters.data()});
  for (std::size_t i = 0; initial.valid && i < values.size(); ++i) {
    if (std::isfinite(values[i])) {
      columns[i].row<double>(row)[0] = values[i];
    }
  }
}

std::vector<Column> Theory::compute(std::span<const std::int64_t> points) const {
  std::vector<Column> columns = blank(points.size());
  InitialCondition initial;
  for (std::size_t row = 0; !columns.empty() && row < points.size(); ++row) {
    problem_.initial_condition(points[row], initial);
    fill(initial, columns, row);
  }
  return columns;
}

std::vector<Column> Theory::compute(const InitialCondition& initial) const {
  std::vector<Column> columns = blank(1);
  fill(initial, columns, 0);
  return columns;
}

}  // namespace chaosweep
