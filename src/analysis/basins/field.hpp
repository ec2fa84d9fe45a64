// The vector field itself: its rest points, and whether it contracts volumes.
#pragma once

#include "analysis/basins/attractor.hpp"
#include "model/problem.hpp"

namespace chaosweep {

class Field {
 public:
  explicit Field(const Problem& problem);

  /// The attracting rest point that Newton's method reaches from `guess`, if any.
  std::optional<Attractor> rest_point(const Space& space, const Start& start,
                                      const double* guess) const;

  /// The rate at which volumes grow, on the manifold of the model's constraints.
  double divergence(const Inputs<double>& at) const;

 private:
  int size_;
  Formula rates_;
  Formula jacobian_;
  Formula normals_;
};

}  // namespace chaosweep
