// [drift]: the mean rate of change of a quantity, (q(T) - q(0)) / T. For an angle it is the mean
// angular velocity. Only the tests have this analysis: it shows that one file is all that a new
// one needs.
#include "analysis/kinds.hpp"

namespace chaosweep {
namespace {

constexpr auto drift_keys = std::to_array<Key>({
    {"of", "a state or an observable"},
    {"duration", "time to average over"},
});

class Drift final : public Analysis {
 public:
  explicit Drift(const AnalysisInput& input) : Analysis(input.problem) {
    Reader& table = input.table;
    Model& model = input.problem.model;
    const Value of = table.get("of", text_value(model.states[0]));
    const std::string& name = text_of(of, table.name("of"));
    quantity_ = Formula(model.continuous(model.scope.expression(of, table.name("of"))));
    duration_ = input.problem.duration(table.get("duration", problem.default_duration(20, 100)),
                                       table.name("duration"));
    system.emplace(problem);
    variables = {make_variable("drift_rate", Type::real, "mean rate of change of " + name)
                     .as(Role::signed_rate)
                     .titled("drift rate", name)};
  }

  void compute(const Solver& solver, Batch& batch, Tile& tile) const override {
    Orbits orbits = launch_all(solver, batch);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      orbits.plan(i, even_stops(batch.starts[i], 0, duration_.in_returns(batch.starts[i]), 2));
    }
    solver.run(orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const Start& start = batch.starts[i];
      const auto at_stop = [&](int stop) {
        double value = 0;
        quantity_.evaluate(inputs_at(*system, start, orbits.sample(i, stop)), &value);
        return value;
      };
      tile.status[batch.rows[i]] = orbits.status(i);
      if (orbits.status(i) == Status::ok) {
        tile.columns[0].real(batch.rows[i]) = (at_stop(1) - at_stop(0)) / span(start);
      }
    }
  }

  double span(const Start& start) const override { return duration_.in_time(start); }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    return near(a.columns[0].real(row), b.columns[0].real(row));
  }

 private:
  Formula quantity_;
  Duration duration_;
};

/// Takes the place of the line in analysis/kinds.cpp that a built-in analysis has.
[[gnu::constructor]] void register_drift() {
  register_analysis({"drift",
                     "the mean rate of change of a quantity",
                     drift_keys,
                     read_analysis<Drift>,
                     {.title = "Drift rate"}});
}

}  // namespace
}  // namespace chaosweep
