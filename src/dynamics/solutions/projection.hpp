// Takes out of a solution's equations the directions in which it is not isolated: neutral
// directions, conserved totals and constraints. The flow is followed by a projection that fixes
// each of them, which turns a multiplier of 1 into 0 and leaves the others as they are.
#pragma once

#include "dynamics/solutions/solution.hpp"
#include "dynamics/vector_field.hpp"

namespace chaosweep {

class Projection {
 public:
  Projection(const Problem& problem, const VectorField& field);

  /// The number of states that only drift.
  int neutral() const { return static_cast<int>(neutral_.size()); }
  /// Measures each state of a point, or of a vector, from its reference.
  void remove_drift(double* point) const;

  /// For each state, the change that brings it back to where it was: 2 pi for an angle, the period
  /// of a clock, and else 0.
  Vector turns(const InitialCondition& initial) const;
  /// a - b, the short way round and without drift.
  void subtract(const double* a, const double* b, const Vector& turns, double* gap) const;

  /// Orthonormal rows across the totals and the constraints at a point, in units of the scales.
  /// Each ends in one more entry: how far along it the point must move to have the totals of
  /// `initial`, and to obey the constraints.
  Vector normals(const InitialCondition& initial, const double* point, const double* scales) const;

 private:
  const VectorField& field_;
  std::vector<int> neutral_;
  bool has_clocks_ = false;
  Formula constraints_;
  Jacobian gradients_;
};

}  // namespace chaosweep
