#include "analysis/analysis.hpp"

#include <algorithm>
#include <cmath>

namespace chaosweep {

Tile::Tile(const std::vector<Variable>& variables, std::vector<std::int64_t> numbers)
    : points(std::move(numbers)), status(points.size(), Status::not_computed) {
  for (const Variable& variable : variables) {
    columns.emplace_back(variable, points.size());
  }
}

Recording Recording::of(double duration, bool in_periods) {
  constexpr double least_intervals = 2000;
  constexpr double most_intervals = 1e6;
  const double units = std::ceil(duration);
  const double per_unit =
      std::max(std::min(in_periods ? 64.0 : 20.0, std::floor(most_intervals / units)),
               std::ceil(least_intervals / units));
  return {duration, in_periods,
          static_cast<std::int64_t>(std::min(units * per_unit, most_intervals)) + 1};
}

Recording Analysis::recording(const Start& start) const {
  return start.period > 0 ? Recording::of(std::ceil(span(start) / start.period * (1 - 1e-14)), true)
                          : Recording::of(span(start), false);
}

Verdict Analysis::judge(const Tile& stored, std::span<const Tile> references,
                        std::size_t row) const {
  const auto like_first = [&](const Tile& other) { return agree(references[0], other, row); };
  if (!std::ranges::all_of(references.subspan(1), like_first)) {
    return Verdict::not_comparable;
  }
  return like_first(stored) ? Verdict::agrees : Verdict::differs;
}

bool near(double a, double b, double tolerance) {
  if (!std::isfinite(a) || !std::isfinite(b)) {
    return a == b || (std::isnan(a) && std::isnan(b));
  }
  return std::abs(a - b) <= tolerance * std::max({1.0, std::abs(a), std::abs(b)});
}

Orbits launch_all(const Solver& solver, const Batch& batch) {
  Orbits orbits;
  for (std::size_t i = 0; i < batch.starts.size(); ++i) {
    solver.flow.launch(orbits, batch.starts[i], Limits(solver.flow.settings()), i);
  }
  return orbits;
}

Segment even_stops(const Start& start, double from, double length, int stops) {
  return {.from = from,
          .spacing = stops > 1 ? length / (stops - 1) : 0,
          .stops = stops,
          .in_periods = start.period > 0};
}

Inputs<double> inputs_at(const System& system, const Start& start, Sample sample) {
  const double* variables = sample.variables();
  return {start.parameters.data(), variables, start.time + sample.time(),
          variables + system.states(), variables + system.first_discrete()};
}

}  // namespace chaosweep
