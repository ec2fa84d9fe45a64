// What the motion view shows of an orbit, as expressions of its state.
#pragma once

#include "model/system.hpp"

namespace chaosweep::explorer {

/// One sample is the named quantities, each body's position and anchor, and then the vectors.
struct Quantities {
  explicit Quantities(Problem& problem);

  /// The states, the observables, and kinetic and potential energy if the model has only `energy`.
  std::vector<Value> names;
  /// Of a single body: "velocity" and "net", and for a hanging bob "weight" and "rod". The forces
  /// are per unit of mass.
  std::vector<std::string> vectors;
  std::vector<Expr> sample;
};

/// A name with its label and unit.
Value describe_name(const Model& model, const std::string& name);

/// The expression with every angle's count of whole turns set to 0.
Expr without_turns(const Model& model, Expr expression);

Expr rod_length(const Body& body);

/// Whether the model has no constraints and a body's position has the sine of a state. A
/// small-angle approximation then makes sense.
bool swings(const Model& model);

/// The equations to first order about the state 0.
System linearised(const Problem& problem);

}  // namespace chaosweep::explorer
