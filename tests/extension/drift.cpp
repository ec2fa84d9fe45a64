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
  struct Options {
    static Options read(OptionReader& table) {
      const Value of = table.get("of", text_value(table.model().states[0]));
      return {text_of(of, table.name("of")), table.quantity("of", of), table.duration(20, 100)};
    }

    std::string of;
    Expr quantity;
    SweptDuration duration;
  };

  Drift(const Problem& problem, const Options& options)
      : Analysis(problem, {System(problem)}),
        quantity_(options.quantity),
        duration_(options.duration) {
    rate_ = declare<double>(
        make_variable("drift_rate", Type::real, "mean rate of change of " + options.of)
            .as(Role::signed_rate)
            .titled("drift rate", options.of));
  }

  void compute(const Integrator& integrator, Batch& batch, Tile& tile) const override {
    Orbits orbits = integrator.launch(batch.initial);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const InitialCondition& initial = batch.initial[i];
      orbits.plan(i, even_samples(initial.clock.ticks(0), duration_.in_ticks(initial), 2));
    }
    integrator.run(orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const auto value = [&](int stop) {
        return quantity_.value(inputs_at(batch.initial[i], orbits.sample(i, stop)));
      };
      tile.status[batch.rows[i]] = orbits.status(i);
      if (orbits.status(i) == Status::ok) {
        tile.at(rate_, batch.rows[i]) = (value(1) - value(0)) / span(batch.initial[i]);
      }
    }
  }

  double span(const InitialCondition& initial) const override { return duration_.time(initial); }

 private:
  Formula quantity_;
  SweptDuration duration_;
  Output<double> rate_;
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
