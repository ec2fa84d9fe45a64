// [lyapunov]: the mean growth rates of tangent vectors, with standard errors from batch means.
#include <algorithm>

#include "analysis/kinds.hpp"
#include "dynamics/exponents.hpp"
#include "dynamics/mean.hpp"
#include "input/text.hpp"
#include "model/switches.hpp"
#include "model/tangents.hpp"

namespace chaosweep {
namespace {

constexpr auto lyapunov_keys = std::to_array<Key>({
    transient_key,
    {"duration", "time to average over"},
    {"exponents", "how many of the largest to compute"},
    follow_key,
});

/// The duration is cut into this many equal intervals, whose exponents give the standard error.
constexpr int intervals = 20;
/// Each step orthonormalises the vectors, at a cost of states * exponents^2 operations.
constexpr std::int64_t most_operations = 20'000;

std::int64_t free_directions(const Model& model) {
  return std::ssize(model.states) - std::ssize(model.constraints);
}

class Lyapunov final : public Analysis {
 public:
  struct Options {
    static Options read(OptionReader& table) {
      const Model& model = table.model();
      Options options{table.transient(300, 500), table.duration(2000, 10000)};
      const std::int64_t all = free_directions(model);
      if (all < 1) {
        refuse(table.where(),
               "the model's constraints leave no direction free, so it has no exponents");
      }
      options.count = static_cast<int>(table.count("exponents", all, 1, all));
      if (std::ssize(model.states) * options.count * options.count > most_operations) {
        refuse(table.where(), "states times exponents squared is past the limit of " +
                                  std::to_string(most_operations) + "; ask for fewer `exponents`");
      }
      if (const std::string jump = first_state_jump(model.rates); !jump.empty()) {
        refuse(table.where(),
               "[lyapunov] needs tangent equations, which are wrong across a jump that depends on "
               "the state, as that of " +
                   quote(jump) + " here does; smooth it, for example with tanh");
      }
      options.follow = table.follow();
      return options;
    }

    SweptDuration transient;
    SweptDuration duration;
    int count = 0;
    Follow follow = Follow::none;
  };

  Lyapunov(const Problem& problem, const Options& options)
      : Analysis(problem, {with_tangents(System(problem), options.count, problem.model.constraints),
                           options.follow}),
        options_(options) {
    const Model& model = problem.model;
    const Extent extent{"exponent", options.count};
    const std::string unit = model.unit_of("t").empty() ? "" : "1/" + model.unit_of("t");
    add_table(counting_coordinate(extent, "rank of the exponent"));
    exponents_ =
        declare<double>(make_variable("lyapunov", Type::real, "Lyapunov exponent", unit, {extent})
                            .as(Role::signed_rate));
    errors_ =
        declare<double>(make_variable("lyapunov_error", Type::real,
                                      "standard error of the Lyapunov exponent", unit, {extent})
                            .error_of("lyapunov"));
    if (options.count == free_directions(model)) {
      dimension_ =
          declare<double>(make_variable("kaplan_yorke", Type::real, "Kaplan-Yorke dimension"));
    }
  }

  void compute(const Integrator& integrator, Batch& batch, Tile& tile) const override {
    Orbits orbits = integrator.launch(batch.initial);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      orbits.plan(
          i, even_samples(options_.transient.in_ticks(batch.initial[i]),
                          options_.duration.in_ticks(batch.initial[i]) / intervals, intervals + 1));
    }
    integrator.run(orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const std::size_t row = batch.rows[i];
      tile.status[row] = orbits.status(i);
      if (orbits.status(i) != Status::ok) {
        continue;
      }
      InitialCondition& initial = batch.initial[i];
      const std::vector<Estimate> spectrum = spectrum_of(integrator.flow, orbits, i, initial);
      std::ranges::transform(spectrum, tile.values(exponents_, row).begin(), &Estimate::mean);
      std::ranges::transform(spectrum, tile.values(errors_, row).begin(), &Estimate::error);
      if (dimension_) {
        tile.at(*dimension_, row) = kaplan_yorke(spectrum);
      }
      move_to_end(initial, orbits.sample(i, intervals).variables(),
                  options_.transient.in_ticks(initial) + options_.duration.in_ticks(initial));
    }
  }

  double span(const InitialCondition& initial) const override {
    return options_.transient.time(initial) + options_.duration.time(initial);
  }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    for (int v = 0; v < options_.count; ++v) {
      const double x = a.values(exponents_, row)[v];
      const double y = b.values(exponents_, row)[v];
      const double errors = a.values(errors_, row)[v] + b.values(errors_, row)[v];
      if (!near(x, y) && !(std::abs(x - y) <= 3 * errors)) {
        return false;
      }
    }
    return true;
  }

 private:
  std::vector<Estimate> spectrum_of(const Flow& flow, const Orbits& orbits, std::size_t orbit,
                                    const InitialCondition& initial) const {
    const double interval = options_.duration.time(initial) / intervals;
    std::vector<std::vector<double>> rates(options_.count);
    std::vector<double> before;
    for (int stop = 0; stop <= intervals; ++stop) {
      const Sample sample = orbits.sample(orbit, stop);
      // A sample lies within a step, where the vectors have grown since they were last normalised.
      std::vector<double> values(sample.variables(), sample.variables() + orbits.variable_count);
      flow.post_step(values.data(), initial.parameters.data(), initial.time + sample.time());
      for (int v = 0; stop > 0 && v < options_.count; ++v) {
        rates[v].push_back(log_growth(plan().system, v, before.data(), values.data()) / interval);
      }
      before = std::move(values);
    }
    std::vector<Estimate> spectrum;
    std::ranges::transform(rates, std::back_inserter(spectrum), estimate_mean);
    std::ranges::stable_sort(spectrum, std::greater(), &Estimate::mean);
    return spectrum;
  }

  Options options_;
  Output<double> exponents_;
  Output<double> errors_;
  std::optional<Output<double>> dimension_;
};

Value::Table quick_lyapunov(const Problem& problem) {
  return {{"transient", about_cycles(problem, 30)},
          {"duration", about_cycles(problem, 100)},
          {"exponents", whole_value(1)}};
}

}  // namespace

AnalysisKind lyapunov_kind() {
  return {"lyapunov",
          "Lyapunov exponents",
          lyapunov_keys,
          read_analysis<Lyapunov>,
          {.title = "Lyapunov exponent", .quick_settings = quick_lyapunov}};
}

}  // namespace chaosweep
