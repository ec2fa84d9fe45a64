// [ftle]: the finite-time Lyapunov exponent, from the Jacobian of the flow map (Shadden, Lekien and
// Marsden, Physica D 212, 271, 2005).
#include <algorithm>
#include <numbers>

#include "analysis/kinds.hpp"
#include "dynamics/linear.hpp"
#include "expression/derivative.hpp"
#include "model/tangents.hpp"

namespace chaosweep {
namespace {

constexpr auto ftle_keys = std::to_array<Key>({
    {"duration", "time over which lengths stretch; negative to run backwards"},
});

class Ftle final : public Analysis {
 public:
  struct Options {
    static Options read(OptionReader& table) {
      // Each state has a tangent vector.
      constexpr std::size_t most_states = 64;
      if (table.model().states.size() > most_states) {
        refuse(table.where(), "[ftle] takes at most " + std::to_string(most_states) +
                                  " states; [lyapunov] with `exponents = 1` takes more");
      }
      if (table.model().free_directions() < 1) {
        refuse(table.where(), "the model's constraints leave no direction free to stretch");
      }
      return {table.signed_duration(10, Span::window), common_units(table.problem())};
    }

    SweptDuration duration;
    std::vector<Expr> units;  ///< Of the errors in the tangent vectors.
  };

  Ftle(const Problem& problem, const Options& options)
      : Analysis(problem, {.system = with_separate_tangents(
                               System(problem), static_cast<int>(problem.model.free_directions()),
                               options.units, meets_jumps(problem)),
                           .direction = options.duration.direction}),
        duration_(options.duration),
        states_(static_cast<int>(problem.model.states.size())),
        normals_(normals_of(problem.model)) {
    const std::string time = problem.model.unit_of("t");
    ftle_ = declare<double>(make_variable("ftle", Type::real, "finite-time Lyapunov exponent",
                                          time.empty() ? "" : "1/" + time)
                                .as(Role::linear)
                                .titled("FTLE"));
  }

  void compute(const Integrator& integrator, Batch& batch, Tile& tile) const override {
    Orbits orbits = integrator.launch(batch.initial);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      if (orbits.status(i) == Status::ok) {
        const InitialCondition& initial = batch.initial[i];
        set_vectors(initial, orbits.variables_of(i));
        orbits.plan(i, one_sample(duration_.in_ticks(initial)));
      }
    }
    const std::vector<double> launched = orbits.variables;
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      integrator.flow.post_step(orbits.variables_of(i), batch.initial[i].parameters.data(),
                                orbits.records()[i].start_time);
    }
    integrator.run(orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      tile.status[batch.rows[i]] = orbits.status(i);
      if (orbits.status(i) == Status::ok) {
        tile.at(ftle_, batch.rows[i]) =
            log_stretch(integrator.flow.system(), &launched[i * orbits.variable_count],
                        orbits.sample(i, 0).variables()) /
            duration_.time(batch.initial[i]);
      }
    }
  }

  double span(const InitialCondition& initial) const override { return duration_.time(initial); }
  Recording recording(const InitialCondition& initial) const override {
    return recording_of(duration_.at(initial));
  }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    return near(a.at(ftle_, row), b.at(ftle_, row),
                1 / duration_.time(problem().initial_condition(a.points[row])));
  }

 private:
  /// The gradient of each constraint.
  static Formula normals_of(const Model& model) {
    std::vector<Expr> entries;
    for (const Expr constraint : model.constraints) {
      for (int i = 0; i < std::ssize(model.states); ++i) {
        entries.push_back(derivative(constraint, constraint.graph().leaf(Op::state, i)));
      }
    }
    return Formula(entries);
  }

  /// Makes the vectors an orthonormal basis of the directions that the constraints leave free.
  void set_vectors(const InitialCondition& initial, double* variables) const {
    const std::span vectors(variables + states_, plan().system.states() - states_);
    std::ranges::fill(vectors, 0);
    if (normals_.size() == 0) {
      for (int i = 0; i < states_; ++i) {
        vectors[i * states_ + i] = 1;
      }
      return;
    }
    std::vector<double> normals =
        normals_(Inputs<double>{initial.parameters.data(), initial.state.data(), initial.time});
    orthonormalise(normals, states_);
    const std::vector<double> basis = null_space(normals, states_);
    std::copy_n(basis.begin(), std::min(basis.size(), vectors.size()), vectors.begin());
  }

  /// The logarithm of the largest singular value. The vectors are scaled by a common power of two,
  /// since their true lengths may be far beyond the range of a double.
  double log_stretch(const System& system, const double* before, const double* after) const {
    thread_local std::vector<double> vectors;
    vectors.assign(after + states_, after + system.states());
    const double exponent = with_common_exponent(system, before, after, vectors);
    return chaosweep::compute(Op::log, largest_singular_value(vectors, states_)) +
           exponent * std::numbers::ln2;
  }

  SweptDuration duration_;
  int states_;
  Formula normals_;
  Output<double> ftle_;
};

}  // namespace

AnalysisKind ftle_kind() {
  return {"ftle",
          "the finite-time Lyapunov exponent",
          ftle_keys,
          read_analysis<Ftle>,
          {.title = "Finite-time Lyapunov exponent", .axes = MapAxes::initial_conditions}};
}

}  // namespace chaosweep
