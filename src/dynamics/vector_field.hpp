// The right-hand side of a model: its rest points, and its divergence.
#pragma once

#include "dynamics/linear.hpp"
#include "dynamics/state_space.hpp"
#include "model/problem.hpp"

namespace chaosweep {

struct RestPoint {
  std::vector<double> state;
  Spectrum eigenvalues;  ///< Of the Jacobian.

  bool attracts() const;
};

class VectorField {
 public:
  explicit VectorField(const Model& model);

  /// The rest point that Newton's method reaches from `guess`, stable or not. `initial` gives the
  /// parameters and the time.
  std::optional<RestPoint> rest_point(const InitialCondition& initial, const double* guess) const;

  /// The rate at which volumes grow, on the manifold of the model's constraints.
  double divergence(const Inputs<double>& at) const;

 private:
  StateSpace space_;
  Formula rates_;
  Formula jacobian_;
  Formula normals_;
};

}  // namespace chaosweep
