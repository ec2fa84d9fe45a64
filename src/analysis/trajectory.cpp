#include "analysis/trajectory.hpp"

#include <algorithm>

#include "analysis/kinds.hpp"
#include "analysis/offsets.hpp"
#include "model/twins.hpp"

namespace chaosweep {
namespace {

constexpr auto trajectory_keys = std::to_array<Key>({
    {"duration", "time to record"},
    {"samples", "how many, both ends included"},
    {"offset", "adds a twin that starts this far away"},
});

}  // namespace

Trajectory::Trajectory(const AnalysisInput& input) : Analysis(input.problem) {
  Reader& table = input.table;
  const Value length = table.get("duration", whole_value(100));
  const Duration duration = input.problem.duration(length, table.name("duration"));
  if (problem.model.scope.depends_on_sweep(duration.amount.expression)) {
    refuse(length.where,
           "all points share the coordinate `time`, so `duration` in [trajectory] must not depend "
           "on a "
           "swept name; \"N periods\" follows each point's period");
  }
  duration_ = problem.model.scope.value_of(duration.amount.expression);
  in_periods_ = duration.in_periods;
  samples_ = table.count("samples", 2001, 2, max_samples);
  if (const Value* given = table.find("offset")) {
    const Offsets offsets = read_offsets(input.problem, *given, table.name("offset"));
    system = with_twin(System(problem), offsets.by_state);
    offset = offsets.size;
    has_twin = true;
  } else {
    system.emplace(problem);
  }
  declare();
}

Trajectory::Trajectory(const Analysis& source, const Recording& recording)
    : Analysis(source.problem),
      duration_(recording.duration),
      in_periods_(recording.in_periods),
      samples_(recording.samples) {
  system = source.system;
  has_twin = source.has_twin;
  declare();
}

void Trajectory::declare() {
  const Model& model = problem.model;
  const Extent time{"time", samples_};
  Table& coordinate =
      tables.emplace_back(Table{make_variable("time", Type::real, "time since the start",
                                              in_periods_ ? "periods" : model.unit_of("t"), {time}),
                                {}});
  for (std::int64_t i = 0; i + 1 < samples_; ++i) {
    coordinate.numbers.push_back(static_cast<double>(i) *
                                 (duration_ / static_cast<double>(samples_ - 1)));
  }
  coordinate.numbers.push_back(duration_);

  std::vector<NamedExpr> quantities;
  quantities.reserve(model.states.size() + model.observables.size());
  for (int i = 0; i < std::ssize(model.states); ++i) {
    quantities.push_back({model.states[i], model.continuous(system->graph().leaf(Op::state, i))});
  }
  quantities.insert(quantities.end(), model.observables.begin(), model.observables.end());
  std::vector<Expr> outputs;
  for (int copy = 0; copy < (has_twin ? 2 : 1); ++copy) {
    const auto own = [&](Expr value) { return copy == 0 ? value : of_twin(*system, value); };
    for (const NamedExpr& quantity : quantities) {
      variables.push_back(model_variable(
          model, quantity.name, (copy == 0 ? "trajectory_" : "twin_") + quantity.name,
          quantity.name + (copy == 0 ? "" : " of the twin"), {time}));
      outputs.push_back(own(quantity.value));
    }
    declare_bodies(copy == 0 ? "" : "twin_", own, outputs);
  }
  outputs_ = Formula(outputs);
}

void Trajectory::declare_bodies(const std::string& prefix, const std::function<Expr(Expr)>& own,
                                std::vector<Expr>& outputs) {
  const std::vector<Body>& bodies = problem.model.bodies;
  if (bodies.empty()) {
    return;
  }
  const Extent body{"body", std::ssize(bodies)};
  const Extent axis{"axis", std::ssize(bodies[0].position)};
  for (const auto& [name, point] :
       {std::pair{"position", &Body::position}, std::pair{"anchor", &Body::anchor}}) {
    variables.push_back(make_variable(prefix + "body_" + name, Type::real,
                                      std::string(name) + " of each body", "",
                                      {{"time", samples_}, body, axis}));
    for (const Body& each : bodies) {
      std::ranges::transform(each.*point, std::back_inserter(outputs), own);
    }
  }
  if (!prefix.empty()) {
    return;
  }
  Table names{make_variable("body", Type::text, "name of the body", "", {body}), {}};
  Table shapes{make_variable("body_shape", Type::text, "how the body is drawn", "", {body}), {}};
  Table springs{make_variable("body_spring_to", Type::integer,
                              "body that a spring joins it to, or -1", "", {body}),
                {}};
  for (const Body& each : bodies) {
    names.words.push_back(each.name);
    shapes.words.push_back(each.shape);
    springs.numbers.push_back(each.spring_to);
  }
  tables.insert(
      tables.end(),
      {names, counting_coordinate(axis, "direction in space; the last is up"), shapes, springs});
}

void Trajectory::compute(const Solver& solver, Batch& batch, Tile& tile) const {
  Orbits orbits = launch_all(solver, batch);
  orbits.plan({.spacing = duration_ / static_cast<double>(samples_ - 1),
               .stops = static_cast<int>(samples_),
               .in_periods = in_periods_});
  solver.run(orbits);
  std::vector<double> values(outputs_.size());
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    tile.status[batch.rows[i]] = orbits.status(i);
    for (int stop = 0; stop < orbits.recorded(i); ++stop) {
      outputs_.evaluate(inputs_at(*system, batch.starts[i], orbits.sample(i, stop)), values.data());
      auto next = values.begin();
      for (Column& column : tile.columns) {
        const std::span<double> row = column.row<double>(batch.rows[i]);
        const std::int64_t each = std::ssize(row) / samples_;
        std::copy_n(next, each, row.begin() + stop * each);
        next += each;
      }
    }
  }
}

double Trajectory::span(const Start& start) const {
  return duration_ * (in_periods_ ? start.period : 1);
}

std::int64_t Trajectory::horizon(const Tile& a, const Tile& b, std::size_t row) const {
  std::int64_t agreed = samples_;
  for (std::size_t state = 0; state < problem.model.states.size(); ++state) {
    const std::span<const double> first = a.columns[state].row<double>(row);
    const auto parted = std::ranges::mismatch(first, b.columns[state].row<double>(row),
                                              [](double x, double y) { return near(x, y); });
    agreed = std::min<std::int64_t>(agreed, parted.in1 - first.begin());
  }
  return agreed;
}

bool Trajectory::agree(const Tile& a, const Tile& b, std::size_t row) const {
  return horizon(a, b, row) == samples_;
}

Verdict Trajectory::judge(const Tile& stored, std::span<const Tile> references,
                          std::size_t row) const {
  std::int64_t predictable = samples_;
  for (const Tile& other : references.subspan(1)) {
    predictable = std::min(predictable, horizon(references[0], other, row));
  }
  if (predictable < 2) {
    return Verdict::not_comparable;
  }
  return horizon(references[0], stored, row) >= predictable ? Verdict::agrees : Verdict::differs;
}

AnalysisKind trajectory_kind() {
  return {"trajectory", "time series", trajectory_keys, read_analysis<Trajectory>};
}

}  // namespace chaosweep
