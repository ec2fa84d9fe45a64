// The right-hand side of a model: its scales, conserved totals, rest points and divergence.
#pragma once

#include "dynamics/held_field.hpp"
#include "dynamics/scales.hpp"

namespace chaosweep {

/// A point at which nothing moves, except along the neutral directions.
struct RestPoint {
  /// These two are false where the linearisation does not decide.
  bool attracts() const;
  bool repels() const;

  std::vector<double> state;
  /// Of the Jacobian. Those of neutral directions and conserved totals are moved far to the left.
  Spectrum eigenvalues;
  bool degenerate = false;  ///< The Jacobian is singular there.
};

/// In each function, `initial` gives the parameters and the time.
class VectorField {
 public:
  explicit VectorField(const Problem& problem);

  const StateSpace& space() const { return space_; }
  const ScaleFinder& scales() const { return scales_; }

  std::vector<double> rates(const InitialCondition& initial, const double* point,
                            double elapsed = 0) const;

  /// The summed sizes of the terms of each rate.
  std::vector<double> rate_sizes(const InitialCondition& initial, const double* point) const {
    return rate_sizes_(Inputs<double>{initial.parameters.data(), point, initial.time});
  }

  Matrix jacobian(const InitialCondition& initial, const double* point) const {
    return jacobian_({initial.parameters.data(), point, initial.time});
  }

  /// Whether the point lies beyond a wall or a threshold.
  bool is_barred(const InitialCondition& initial, const double* point) const {
    return held_.is_barred({initial.parameters.data(), point, initial.time});
  }

  /// Whether sliding or contact holds an orbit at this point.
  bool is_held(const InitialCondition& initial, const double* point) const {
    return held_.modes({initial.parameters.data(), point, initial.time}).has_value();
  }

  /// Whether the model is a map, or has resets or jumps, so that `divergence` does not tell how
  /// volumes change.
  bool has_jumps() const { return has_jumps_; }

  /// The largest rate at any of a few phases of the drive, relative to its state's scale and time
  /// scale. Totals and clocks do not count, but every angle does.
  double speed(const InitialCondition& initial, const double* point, const Scales& scales) const;

  /// The angular frequency with which the rates at a point repeat in time; 0 if they stay the same,
  /// or never repeat.
  double forcing_frequency(const InitialCondition& initial, const double* point) const;

  /// The linear combinations of the states, in units of their scales, that the equations conserve
  /// near a point. They are orthonormal rows.
  std::vector<double> conserved_totals(const InitialCondition& initial, const double* point,
                                       const Scales& scales) const;

  /// The rest point that Newton's method reaches from `guess`, stable or not, with the same totals.
  std::optional<RestPoint> rest_point(const InitialCondition& initial, const double* guess,
                                      const Scales& scales) const;

  /// The rate at which volumes grow, on the manifold of the model's constraints.
  double divergence(const Inputs<double>& at) const;

 private:
  VectorField(const Problem& problem, const std::vector<Expr>& rates);

  /// `modes` are those of a point that is held, or null.
  std::optional<RestPoint> solve_rest(const InitialCondition& initial, const double* guess,
                                      const Scales& scales, const double* modes) const;

  /// Less the rate of the state that it is measured from.
  double reduced(int state, const std::vector<double>& values, int stride = 1,
                 int offset = 0) const;

  StateSpace space_;
  ScaleFinder scales_;
  Formula rates_;
  Formula rate_sizes_;
  Jacobian jacobian_;
  Jacobian normals_;
  HeldField held_;
  /// For each reset, its change in each state. A conserved total must survive these too.
  std::vector<Formula> jumps_;
  bool timed_events_;
  bool has_jumps_;
  Formula time_frequencies_;
  bool may_conserve_ = true;
};

}  // namespace chaosweep
