// The natural size of each state, which changes with its unit and with no other state's.
//
// A state's scale at a point is its size there, or what the terms of its rate could add to it
// within its own time scale if that is more. So a velocity keeps its scale as it passes through 0,
// while a population's scale follows it into a trough. An angle's scale is 1, and [scales]
// overrides all this.
#pragma once

#include <array>

#include "dynamics/state_space.hpp"

namespace chaosweep {

class ScaleFinder {
 public:
  explicit ScaleFinder(const Problem& problem);

  struct Local {
    Scales scales;  ///< 0 for a state that is 0, and that nothing moves.
    /// The inverse of each state's time scale: the strongest feedback on it through up to two other
    /// states, or the drive's frequency, or `least_rate`.
    std::vector<double> rates;
  };

  /// The largest over some points. `initial` gives the parameters and the time.
  Local at(const InitialCondition& initial, std::span<const double* const> points,
           double least_rate = 0) const;
  Local at(const InitialCondition& initial, const double* point, double least_rate = 0) const {
    return at(initial, {&point, 1}, least_rate);
  }

  /// Replaces each 0 by what the other states could make of that state, or else by the size at
  /// which the equations cease to be linear in it.
  Scales completed(const InitialCondition& initial, const double* point, Local local) const;

  /// The completed scales at an orbit's initial state, or at its `given_state` where those are
  /// larger.
  Scales of_initial(const InitialCondition& initial) const;

 private:
  struct Entry {
    int row;
    int column;
  };

  std::vector<double> feedback_rates(const double* slopes) const;
  double nonlinear_size(const InitialCondition& initial, const double* point, int state) const;

  StateSpace space_;
  std::vector<Entry> entries_;  ///< Those of the Jacobian that are not 0.
  /// The cycles of up to three states, as places in `entries_`, padded with -1.
  std::vector<std::array<int, 3>> loops_;
  Formula slopes_;  ///< The entries.
  /// For each state its size and the magnitude of its rate, and then the term sizes of the entries.
  Formula sizes_;
  Formula given_;  ///< The scales of [scales], or 0.
  std::vector<Formula> clock_frequencies_;
};

/// A unit for each state that serves the whole grid, as a constant of the graph: its entry of
/// [scales], or else `unit_for` its sizes at some points.
std::vector<Expr> common_units(const Problem& problem);

}  // namespace chaosweep
