#include "analysis/first_exit.hpp"

#include <limits>

namespace chaosweep {

FirstExit::FirstExit(const AnalysisInput& input)
    : Analysis(input.problem),
      duration_(input.problem.duration(input.table.get("duration", whole_value(1000)),
                                       input.table.name("duration"))) {
  ends_early = true;
}

void FirstExit::watch(System watched, std::vector<Comparison> conditions) {
  conditions_ = std::move(conditions);
  std::vector<Expr> margins;
  for (const Comparison& condition : conditions_) {
    margins.push_back(condition.margin());
    watched.add_exit(margins.back());
  }
  margins_ = Formula(margins);
  system = std::move(watched);
}

void FirstExit::compute(const Solver& solver, Batch& batch, Tile& tile) const {
  Orbits orbits = launch_all(solver, batch);
  std::vector<int> exits(orbits.size(), -1);
  std::vector<double> margins(conditions_.size());
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    const Start& start = batch.starts[i];
    const double* values = orbits.variables_of(i);
    margins_.evaluate(
        Inputs<double>{start.parameters.data(), values, start.time, values + system->states()},
        margins.data());
    for (int e = static_cast<int>(margins.size()) - 1; e >= 0; --e) {
      exits[i] = conditions_[e].holds(margins[e]) ? e : exits[i];
    }
    Segment segment = even_stops(start, duration_.in_returns(start), 0, exits[i] < 0 ? 1 : 0);
    segment.watch = Watch::exits;
    orbits.plan(i, segment);
  }
  solver.run(orbits);
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    const std::size_t row = batch.rows[i];
    tile.status[row] = orbits.status(i);
    if (orbits.status(i) != Status::ok) {
      continue;
    }
    double time = 0;
    if (exits[i] < 0) {
      exits[i] = orbits.sample(i, 0).exit();
      time = exits[i] < 0 ? std::numeric_limits<double>::infinity() : orbits.sample(i, 0).time();
    }
    tile.columns[0].real(row) = time;
    if (tile.columns.size() > 1) {
      tile.columns[1].integer(row) = exits[i];
    }
  }
}

bool FirstExit::agree(const Tile& a, const Tile& b, std::size_t row) const {
  return near(a.columns[0].real(row), b.columns[0].real(row)) &&
         (a.columns.size() == 1 || a.columns[1].integer(row) == b.columns[1].integer(row));
}

}  // namespace chaosweep
