// What a Flow integrates: a model's equations, with whatever an analysis adds to them.
#pragma once

#include <vector>

#include "kernels/call.hpp"
#include "model/problem.hpp"

namespace chaosweep {

struct Event {
  kernel::EventKind kind;
  Expr function;
  int side;         ///< The memory that holds its sign.
  int target = -1;  ///< A floor's memory, an exit's number, or the event that gates a surface.
};

/// An orbit's variables are its states, the turns of each angle, and its memory, in this order.
struct System {
  explicit System(const Problem& problem);

  Graph& graph() const { return rates[0].graph(); }
  int states() const { return static_cast<int>(rates.size()); }
  int first_memory() const { return states() + static_cast<int>(angles.size()); }
  int variables() const { return first_memory() + static_cast<int>(memory.size()); }
  /// The place among the variables of a state, turns or memory leaf.
  int variable_of(Expr leaf) const;
  /// For a state whose rate is another state: that state. Else -1.
  int velocity_of(int state) const;

  Expr add_state(Expr start);
  /// `start` is a function of the initial states and turns.
  Expr add_memory(Expr start);
  /// Orbits stop where `function` changes sign while `gate`, if any, is positive.
  void add_surface(Expr function, Expr gate = {});
  /// An orbit's leg ends where `function` becomes positive.
  void add_exit(Expr function);
  /// Adds an event that begins on the side `side`, and returns its number.
  int add_event(kernel::EventKind kind, Expr function, Expr side, int target = -1);
  /// The rates and the event functions.
  std::vector<Expr> functions() const;

  /// Whether all functions repeat with the period, and so need not know the count of periods.
  bool sees_phase_only() const;

  std::vector<Expr> rates;
  std::vector<Expr> starts;  ///< Each state's, from the model's own states and the parameters.
  std::vector<int> angles;
  std::vector<Expr> memory;  ///< The initial values.
  std::vector<Event> events;
  /// Assignments to states and memory, made all at once after every step.
  std::vector<std::pair<Expr, Expr>> settle;
  std::vector<Interval> parameters;
  bool driven;
  bool timed_events = false;  ///< An exit or the surface depends on the time, which runs on.
  int direction = 1;          ///< Of the crossings wanted: 1 up, -1 down, 0 both.
  bool skips_noise =
      false;  ///< The surface is a rate's zero, which an orbit at rest jitters about.
};

}  // namespace chaosweep
