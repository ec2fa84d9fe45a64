#include "dynamics/solutions/projection.hpp"

#include <numeric>

namespace chaosweep {

Projection::Projection(const Problem& problem, const VectorField& field)
    : field_(field),
      constraints_(problem.model.constraints),
      gradients_(problem.model.constraints, field.space().states()) {
  for (int i = 0; i < field.space().states(); ++i) {
    if (field.space().reference(i) == i) {
      neutral_.push_back(i);
    }
    has_clocks_ = has_clocks_ || problem.neutral.is_clock(i);
  }
}

/// A reference comes before the states that are measured from it.
void Projection::remove_drift(double* point) const {
  for (int i = neutral_.empty() ? -1 : field_.space().states() - 1; i >= 0; --i) {
    if (const int from = field_.space().reference(i); from >= 0) {
      point[i] -= point[from];
    }
  }
}

Vector Projection::turns(const InitialCondition& initial) const {
  const StateSpace& space = field_.space();
  Vector turns = has_clocks_ ? field_.scales().at(initial, initial.state.data()).scales
                             : Vector(space.states());
  for (int i = 0; i < space.states(); ++i) {
    turns[i] =
        2 * std::numbers::pi * (space.is_angle(i) ? 1 : (space.is_circular(i) ? turns[i] : 0));
  }
  return turns;
}

void Projection::subtract(const double* a, const double* b, const Vector& turns,
                          double* gap) const {
  std::transform(a, a + turns.size(), b, gap, std::minus());
  remove_drift(gap);
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (turns[i] > 0 && 2 * std::abs(gap[i]) > turns[i]) {
      gap[i] -= turns[i] * std::floor(gap[i] / turns[i] + 0.5);
    }
  }
}

Vector Projection::normals(const InitialCondition& initial, const double* point,
                           const double* scales) const {
  const int size = field_.space().states();
  Vector rows;
  const auto add = [&](Vector row) {
    const auto dot = [&](const double* other) {
      return std::inner_product(other, other + size, row.begin(), 0.0);
    };
    const double square = dot(row.data());
    for (std::size_t first = 0; first < rows.size(); first += size + 1) {
      const double along = dot(&rows[first]);
      for (int i = 0; i <= size; ++i) {
        row[i] -= along * rows[first + i];
      }
    }
    // A linear constraint is a conserved total too.
    if (const double left = dot(row.data()); left > 1e-16 * square) {
      std::ranges::transform(row, std::back_inserter(rows),
                             [&](double entry) { return entry / std::sqrt(left); });
    }
  };
  if (constraints_.size() > 0) {
    const Inputs<double> at{initial.parameters.data(), point, initial.time};
    const Matrix gradients = gradients_(at);
    for (std::size_t c = 0; const double value : constraints_(at)) {
      Vector row(size + 1, -value);
      std::transform(scales, scales + size, &gradients[size * c++], row.begin(), std::multiplies());
      add(std::move(row));
    }
  }
  const Vector totals = field_.conserved_totals(initial, point, {scales, scales + size});
  for (auto total = totals.begin(); total != totals.end(); total += size) {
    Vector row(total, total + size);
    row.push_back(0);
    for (int i = 0; i < size; ++i) {
      row[size] += row[i] * (initial.state[i] - point[i]) / scales[i];
    }
    add(std::move(row));
  }
  return rows;
}

}  // namespace chaosweep
