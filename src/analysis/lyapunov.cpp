// [lyapunov]: the mean growth rates of tangent vectors, with standard errors from batch means.
#include <algorithm>

#include "analysis/kinds.hpp"
#include "dynamics/exponents.hpp"
#include "dynamics/mean.hpp"
#include "input/text.hpp"
#include "model/continuity.hpp"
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
      if (const std::string jump = first_state_jump(table.problem()); !jump.empty()) {
        refuse(table.where(),
               "[lyapunov] needs tangent equations, which are wrong across a jump that depends on "
               "the state, as that of " +
                   quote(jump) + " here does; smooth it, for example with tanh");
      }
      options.follow = table.follow();
      std::generate_n(std::back_inserter(options.scales), model.states.size(),
                      [&] { return table.add_parameter(); });
      return options;
    }

    SweptDuration transient;
    SweptDuration duration;
    int count = 0;
    Follow follow = Follow::none;
    std::vector<Expr> scales = {};  ///< The parameters in whose units tangent vectors are measured.
  };

  Lyapunov(const Problem& problem, const Options& options)
      : Analysis(
            problem,
            {.system = with_tangents(System(problem), options.count, problem.model.constraints,
                                     options.scales),
             .follow = options.follow,
             // Where time does not repeat, a later stretch of the orbit is another problem.
             .continues = problem.driven() || !problem.depends_on_time() ? "bifurcation" : ""}),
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

  void set_up(InitialCondition& initial) const override {
    Analysis::set_up(initial);
    if (initial.valid) {
      set_scales(initial, field().scales().of_initial(initial));
    }
  }

  /// An initial condition can give a poor idea of an orbit's scales. Those orbits are run again.
  void compute(const Integrator& integrator, Batch& batch, Tile& tile) const override {
    std::vector<std::size_t> places(batch.rows.size());
    std::iota(places.begin(), places.end(), 0);
    for (bool may_rescale = true; !places.empty(); may_rescale = false) {
      Orbits orbits;
      for (const std::size_t i : places) {
        const InitialCondition& initial = batch.initial[i];
        integrator.flow.launch(orbits, initial, integrator.limits(), i);
        orbits.plan(orbits.size() - 1,
                    even_samples(options_.transient.in_ticks(initial),
                                 options_.duration.in_ticks(initial) / intervals, intervals + 1));
      }
      integrator.run(orbits);
      places.clear();
      for (std::size_t orbit = 0; orbit < orbits.size(); ++orbit) {
        const std::size_t i = orbits.tags[orbit];
        if (may_rescale && rescale(orbits, orbit, batch.initial[i])) {
          places.push_back(i);
        } else {
          store(integrator.flow, orbits, orbit, batch.initial[i], tile, batch.rows[i]);
        }
      }
    }
  }

  double span(const InitialCondition& initial) const override {
    return options_.transient.time(initial) + options_.duration.time(initial);
  }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    // The choice of units leaves an exponent open by up to about 1 / duration.
    const double scale =
        0.1 / same_result / options_.duration.time(problem().initial_condition(a.points[row]));
    for (int v = 0; v < options_.count; ++v) {
      const double x = a.values(exponents_, row)[v];
      const double y = b.values(exponents_, row)[v];
      const double errors = a.values(errors_, row)[v] + b.values(errors_, row)[v];
      if (!near(x, y, scale) && !(std::abs(x - y) <= 3 * errors)) {
        return false;
      }
    }
    return true;
  }

 private:
  void set_scales(InitialCondition& initial, const Scales& scales) const {
    for (std::size_t i = 0; i < scales.size(); ++i) {
      initial.parameters[options_.scales[i].index()] = scales[i];
    }
  }

  /// Gives `initial` the scales that its orbit has shown, if their ratios are far from those that
  /// it had. A state that has died out keeps its own.
  bool rescale(Orbits& orbits, std::size_t orbit, InitialCondition& initial) const {
    std::vector<const double*> points;
    for (int stop = 0; stop < orbits.recorded(orbit); stop += 5) {
      points.push_back(orbits.sample(orbit, stop).variables());
    }
    if (orbits.status(orbit) == Status::not_finite && !orbits.is_unbounded(orbit)) {
      points.push_back(orbits.variables_of(orbit));
    } else if (orbits.status(orbit) != Status::ok) {
      return false;
    }
    Scales scales = field().scales().at(initial, points).scales;
    double least = HUGE_VAL;
    double most = 0;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const double old = initial.parameters[options_.scales[i].index()];
      scales[i] = scales[i] > 1e-14 * old ? scales[i] : old;
      least = std::min(least, scales[i] / old);
      most = std::max(most, scales[i] / old);
    }
    if (most > 1e4 * least) {
      set_scales(initial, scales);
    }
    return most > 1e4 * least;
  }

  void store(const Flow& flow, const Orbits& orbits, std::size_t orbit, InitialCondition& initial,
             Tile& tile, std::size_t row) const {
    tile.status[row] = orbits.status(orbit);
    if (orbits.status(orbit) != Status::ok) {
      return;
    }
    const std::vector<Estimate> spectrum = spectrum_of(flow, orbits, orbit, initial);
    std::ranges::transform(spectrum, tile.values(exponents_, row).begin(), &Estimate::mean);
    std::ranges::transform(spectrum, tile.values(errors_, row).begin(), &Estimate::error);
    if (dimension_) {
      tile.at(*dimension_, row) = kaplan_yorke(spectrum);
    }
    move_to_end(initial, orbits.sample(orbit, intervals).variables(),
                options_.transient.in_ticks(initial) + options_.duration.in_ticks(initial));
  }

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
