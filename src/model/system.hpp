// What a Flow integrates: a model's equations, with whatever an analysis adds to them.
#pragma once

#include <vector>

#include "kernels/call.hpp"
#include "model/problem.hpp"

namespace chaosweep {

using kernel::Outcome;

/// target := value, for a state or a discrete variable. The assignments of one list are made all
/// at once, from the values before any of them.
struct Assignment {
  Expr target;
  Expr value;
};

/// Something that happens where a function of the orbit changes sign. Switches, exits, sections
/// and resets differ only in these fields.
struct Event {
  Expr guard;
  Expr side;  ///< The discrete variable that holds the guard's present sign.
  Outcome outcome;
  /// These two restrict the outcomes `record` and `restart`, as in `kernel::EventRule`.
  int direction = 0;
  int condition = -1;
  /// For `restart`. They must leave `side` right, and may use `System::event_argument`.
  std::vector<Assignment> assignments = {};
  int label = -1;
  bool ignores_jitter = false;

  /// What makes a `restart` more than a kink.
  enum class Cause : std::uint8_t { kink, sign, jump, reset };
  Cause cause = Cause::kink;
  Expr every = {};          ///< For a kick. `with_resets` makes its guard.
  bool is_section = false;  ///< Each firing of this reset is a stop, as a crossing of a surface is.
  /// A discrete variable that the assignments set: 1 or -1 if the firing is such a stop, and else
  /// 0.
  Expr mark = {};
  /// For a surface whose guard is the rate of `moving` plus `offset`. A jump in that quantity then
  /// counts as its motion.
  Expr moving = {};
  Expr offset = {};
  Expr awake = {};  ///< A discrete variable. While it is 0, the guard is constant.
  /// Set if the guard is a quantity whose moments are gathered while it is awake: the first of the
  /// discrete variables of `kernel::Moment`.
  Expr moments = {};
};

/// A mode in which the orbit is kept on a surface: sliding, or contact.
struct Hold {
  /// Moving a state by -function * direction brings the function to 0.
  struct Constraint {
    Expr function;
    std::map<Expr, Expr> direction;  ///< The components that are not 0, by their states.
  };

  Expr active;  ///< A discrete variable, 1 or 0.
  std::vector<Constraint> constraints;
  int event;  ///< That of the surface.
};

/// The tangent vectors among a system's states. See model/tangents.hpp.
struct Tangents {
  /// What is done to them after every step.
  enum class Renewal : std::uint8_t { none, normalised, orthonormal };

  int count = 0;
  std::vector<Expr> constraints = {};
  std::vector<Expr> scales = {};
  int first_growth = 0;      ///< Among the discrete variables.
  bool meets_jumps = false;  ///< The orbit is reset, or its rates jump with its state.
  Renewal renewal = Renewal::orthonormal;
  int first_alignment = -1;       ///< Among the discrete variables, if there is an alignment index.
  std::vector<Expr> delays = {};  ///< For each vector: by how much it delays the latest event.
};

/// An orbit's variables are its states, the turns of each angle, and its discrete variables, in
/// this order.
struct System {
  explicit System(const Problem& problem);

  /// The same system in a copy of its graph.
  System moved_to(Graph& copy) const;

  Graph& graph() const { return rates[0].graph(); }
  int states() const { return static_cast<int>(rates.size()); }
  /// Those that are no tangents.
  int own_states() const { return states() / (tangents.count + 1); }
  int first_discrete() const { return states() + static_cast<int>(angles.size()); }
  int variables() const { return first_discrete() + static_cast<int>(discrete.size()); }
  /// The place among the variables of a state, turns or discrete leaf.
  int variable_of(Expr leaf) const;
  /// For a state whose rate is another state: that state. Else -1.
  int velocity_of(int state) const;
  /// The values of the leaves, given an orbit's variables.
  template <class T>
  Inputs<T> inputs(const T* parameter_values, const T* values, T time) const {
    return {parameter_values, values, time, values + states(), values + first_discrete()};
  }

  Expr add_state(Expr initial, Expr scale = {});
  /// `initial` is a function of the initial states and turns.
  Expr add_discrete(Expr initial);
  /// An expression with each discrete variable at its initial value.
  Expr at_launch(Expr expression) const { return substitute(expression, Op::discrete, discrete); }
  /// For initial values: the orbit's `Origin`, as a number.
  Expr origin() const { return graph().leaf(Op::unknown); }
  Expr event_argument(kernel::EventArgument argument) const;
  /// Returns its number, for an event's `condition`.
  int add_condition(Expr function);
  /// Orbits stop where `guard` changes sign in this `sense` while `condition`, if any, is positive.
  /// A system has one surface at most.
  Event& add_surface(Expr guard, int sense = 1, Expr condition = {});
  /// An orbit's segment ends where `guard` becomes positive.
  void add_exit(Expr guard);

  /// The rates, and then the guards.
  std::vector<Expr> functions() const;
  /// The magnitudes (expression/magnitude.hpp) that bound the rounding in each rate; 0 for a state
  /// whose scale is far above that.
  std::vector<Expr> rate_sizes() const;
  /// The magnitudes that the errors of the guards are relative to.
  std::vector<Expr> guard_sizes() const;
  /// The magnitude that the rounding in any function is relative to.
  Expr size_of(Expr function) const;
  /// Replaces the rates and the first guards.
  void set_functions(std::span<const Expr> replacements);
  /// Puts the functions in the form of `without_overflow`.
  void avoid_overflow();

  /// Whether all functions repeat with the period, and so need not know the count of periods.
  bool is_time_periodic() const { return driven && !timed_events; }

  bool has_resets() const;

  std::vector<Expr> rates;  ///< For a map: the next iterate.
  /// The rates before `avoid_overflow`, whose branches would inflate their magnitudes.
  std::vector<Expr> plain_rates;
  /// Each state's initial value, from the model's own states and the parameters.
  std::vector<Expr> initial_states;
  std::vector<int> angles;
  /// For each state, the least size that its error is relative to; null for most.
  std::vector<Expr> scales;
  std::vector<int> bounded;  ///< The states that an orbit's `bound` applies to.
  /// As `with_depths` describes. The depth of group g is the variable `first_depth` + g.
  std::vector<std::vector<int>> groups;
  int first_depth = 0;
  /// These keep an adaptive method from stepping over a pulse, as codegen/pulses.hpp describes.
  std::vector<Expr> forcing_tests;
  Expr longest_step;
  Expr measured;               ///< The quantity whose extremes a segment can take.
  std::vector<Expr> discrete;  ///< The initial values.
  std::vector<Event> events;
  std::vector<Assignment> post_step;  ///< Made after every step.
  std::vector<Interval> parameters;   ///< The range of each over the grid.

  std::vector<Hold> holds;
  /// Positive beyond a wall or a threshold, where no orbit can stay. Null if there is none.
  Expr barred;
  Tangents tangents;
  std::vector<char> is_momentum;  ///< As in `Model`.
  /// 1 or -1 for each orbit, if time may run backwards. See `reversed`.
  Expr direction;
  Expr period;
  bool is_map;
  bool driven;
  bool timed_events = false;  ///< An exit or the surface depends on the full time, not the phase.
};

/// The system in the time `direction` * t, which always rises.
System reversed(System system);

/// Assignments for the host to make, in any number type.
class AssignmentFormula {
 public:
  AssignmentFormula(const System& system, std::span<const Assignment> assignments);

  /// `inputs` may point into `variables`.
  template <class T>
  void apply(const Inputs<T>& inputs, T* variables) const {
    const std::vector<T> values = values_(inputs);
    for (std::size_t i = 0; i < values.size(); ++i) {
      variables[places_[i]] = values[i];
    }
  }

 private:
  Formula values_;
  std::vector<int> places_;
};

}  // namespace chaosweep
