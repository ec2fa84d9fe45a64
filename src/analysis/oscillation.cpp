// [oscillation]: the amplitude, period and phase of one quantity, from its located extremes.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "analysis/kinds.hpp"
#include "expression/derivative.hpp"
#include "model/switches.hpp"

namespace chaosweep {
namespace {

constexpr auto oscillation_keys = std::to_array<Key>({
    {"of", "a state, an observable or an expression"},
    {"transient", "time to pass first"},
    {"duration", "time to measure over"},
    follow_key,
});

constexpr int stops_per_round = 128;
/// The sum over a period is exact for harmonics below this.
constexpr int samples_per_period = 64;

struct Extremes {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double first_maximum = 0;
  double last_maximum = 0;
  int maxima = 0;

  double previous = std::numeric_limits<double>::quiet_NaN();  ///< The last extreme.
  double unconfirmed = -1;  ///< The time of the last maximum, until a swing shows that it is real.

  /// An orbit at rest jitters by up to `noise`, and those maxima are no cycles.
  void add(double value, Sample sample, double noise) {
    low = std::min(low, value);
    high = std::max(high, value);
    if (!sample.is_crossing()) {
      previous = std::isnan(previous) ? value : previous;
      return;
    }
    unconfirmed = sample.is_fall() ? sample.time() : unconfirmed;
    if (unconfirmed >= 0 && std::abs(value - previous) > noise * std::max(1.0, std::abs(value))) {
      first_maximum = maxima++ == 0 ? unconfirmed : first_maximum;
      last_maximum = std::exchange(unconfirmed, -1);
    }
    previous = value;
  }
};

class Oscillation final : public Analysis {
 public:
  explicit Oscillation(const AnalysisInput& input) : Analysis(input.problem) {
    Reader& table = input.table;
    Model& model = input.problem.model;
    const Value name = table.get("of", text_value(model.states[0]));
    const Expr quantity = model.continuous(model.scope.expression(name, table.name("of")));
    if (!quantity.uses(Op::state)) {
      refuse(name.where, "`of` in [oscillation] must depend on a state");
    }
    if (const std::string jump = first_jump(quantity); !jump.empty()) {
      refuse(name.where,
             "`of` in [oscillation] jumps, through `" + jump + "`, so it has no maxima to locate");
    }
    transient_ = input.problem.duration(table.get("transient", problem.default_duration(300, 0)),
                                        table.name("transient"), true);
    duration_ = input.problem.duration(table.get("duration", problem.default_duration(32, 100)),
                                       table.name("duration"));
    follow = read_follow(table, input.job, input.problem);
    quantity_ = Formula(quantity);
    system.emplace(problem);

    system->timed_events = quantity.uses(Op::time);
    system->add_surface(time_derivative(quantity, model.rates), 0);
    const std::string& of = *name.as<std::string>();
    variables = {
        make_variable("amplitude", Type::real, "amplitude of " + of, model.unit_of(of))
            .as(Role::linear)
            .titled("amplitude", of)
            .theory_suffixes({"amplitude"}),
        make_variable("cycle_time", Type::real, "time between maxima of " + of, model.unit_of("t"))
            .as(Role::linear)
            .titled("cycle time")
            .theory_suffixes({"period", "cycle_time"})};
    if (model.unit_of(of) == "rad") {
      variables[0].attributes.push_back({"angle", 1});
    }
    if (problem.driven()) {
      variables.push_back(make_variable("phase_lag", Type::real, "phase lag of " + of, "rad")
                              .as(Role::linear)
                              .titled("phase lag")
                              .theory_suffixes({"phase_lag"}));
    }
  }

  void compute(const Solver& solver, Batch& batch, Tile& tile) const override {
    Orbits orbits = launch_all(solver, batch);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      orbits.plan(i, even_stops(batch.starts[i], transient_.in_returns(batch.starts[i]), 0, 1));
    }
    solver.run(orbits);
    const std::vector<double> lags =
        problem.driven() ? phase_lags(solver, batch, orbits) : std::vector<double>();
    const std::vector<Extremes> extremes = find_extremes(solver, batch, orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const std::size_t row = batch.rows[i];
      const Extremes& found = extremes[i];
      tile.status[row] = orbits.status(i);
      if (orbits.status(i) != Status::ok) {
        continue;
      }
      tile.columns[0].real(row) = (found.high - found.low) / 2;
      if (found.maxima > 1) {
        tile.columns[1].real(row) = (found.last_maximum - found.first_maximum) / (found.maxima - 1);
      }
      if (problem.driven()) {
        tile.columns[2].real(row) = lags[i];
      }
    }
  }

  double span(const Start& start) const override {
    return transient_.in_time(start) + duration_.in_time(start);
  }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    // The times of a dying swing's last maxima are less sharp than its size.
    constexpr double timing = 1e-3;
    return near(a.columns[0].real(row), b.columns[0].real(row)) &&
           near(a.columns[1].real(row), b.columns[1].real(row), timing) &&
           (!problem.driven() || near(a.columns[2].real(row), b.columns[2].real(row), timing));
  }

 private:
  double value_at(const Start& start, Sample sample) const {
    double value = 0;
    quantity_.evaluate(inputs_at(*system, start, sample), &value);
    return value;
  }

  /// The orbits stand at the end of the transient, with their sample of it.
  std::vector<Extremes> find_extremes(const Solver& solver, Batch& batch, Orbits& orbits) const {
    // The same for the reference as for the job, so that both count the same maxima.
    const double noise = std::clamp(100 * solver.flow.accuracy(), 1e-8, 1e-3);
    std::vector<Extremes> extremes(orbits.size());
    for (bool first = true, more = true; more; first = false) {
      more = false;
      for (std::size_t i = 0; i < orbits.size(); ++i) {
        Start& start = batch.starts[i];
        const int recorded = orbits.recorded(i);
        for (int stop = 0; stop < recorded; ++stop) {
          extremes[i].add(value_at(start, orbits.sample(i, stop)), orbits.sample(i, stop), noise);
        }
        const bool goes_on =
            recorded > 0 && (first || orbits.sample(i, recorded - 1).is_crossing());
        const double end = transient_.in_returns(start) + duration_.in_returns(start);
        if (recorded > 0 && !goes_on) {
          leave_at(start, orbits.sample(i, recorded - 1).variables(), end);
        }
        orbits.plan(i, {.spacing = end + 1,
                        .until = end,
                        .stops = goes_on ? stops_per_round : 0,
                        .watch = Watch::surface,
                        .in_periods = problem.driven()});
        more = more || goes_on;
      }
      solver.run(orbits);
    }
    return extremes;
  }

  /// Of the fundamental behind cos(2 pi t / period), over the whole periods of the duration.
  std::vector<double> phase_lags(const Solver& solver, const Batch& batch, Orbits orbits) const {
    std::vector<std::array<double, 2>> sums(orbits.size());
    for (double period = 0, planned = 1; planned > 0; ++period) {
      planned = 0;
      for (std::size_t i = 0; i < orbits.size(); ++i) {
        const Start& start = batch.starts[i];
        const bool whole = period + 1 <= duration_.in_returns(start) * (1 + 1e-12);
        orbits.plan(i, {.from = transient_.in_returns(start) + period + 0.5 / samples_per_period,
                        .spacing = 1.0 / samples_per_period,
                        .stops = whole ? samples_per_period : 0,
                        .in_periods = true});
        planned += orbits.records[i].finished ? 0 : 1;
      }
      solver.run(orbits);
      for (std::size_t i = 0; i < orbits.size(); ++i) {
        const Start& start = batch.starts[i];
        for (int stop = 0; stop < orbits.recorded(i); ++stop) {
          const double value = value_at(start, orbits.sample(i, stop));
          const double phase =
              2 * std::numbers::pi * (start.time + orbits.sample(i, stop).time()) / start.period;
          sums[i][0] += value * chaosweep::compute(Op::cos, phase);
          sums[i][1] += value * chaosweep::compute(Op::sin, phase);
        }
      }
    }
    std::vector<double> lags;
    for (const auto& [cosine, sine] : sums) {
      const double lag =
          cosine == 0 && sine == 0 ? std::nan("") : chaosweep::compute(Op::atan2, sine, cosine);
      lags.push_back(lag <= -std::numbers::pi ? std::numbers::pi : lag);
    }
    return lags;
  }

  Duration transient_;
  Duration duration_;
  Formula quantity_;
};

}  // namespace

AnalysisKind oscillation_kind() {
  return {"oscillation", "amplitude, period and phase lag", oscillation_keys,
          read_analysis<Oscillation>};
}

}  // namespace chaosweep
