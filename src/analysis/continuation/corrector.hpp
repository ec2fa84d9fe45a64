// Newton's method on solutions whose parameters are unknowns too. A direction lists a change of
// each of a solution's values, and then of each parameter that is free.
#pragma once

#include "analysis/continuation/branch.hpp"

namespace chaosweep {

class Corrector {
 public:
  /// `free` holds the axes that vary. `floor` is the least scale of each state.
  Corrector(Shooting& shooting, const Plane& plane, std::vector<int> free, Scales floor)
      : shooting_(shooting), plane_(plane), free_(std::move(free)), floor_(std::move(floor)) {}

  Shooting& shooting() const { return shooting_; }
  const Plane& plane() const { return plane_; }
  std::size_t free_parameters() const { return free_.size(); }
  const Scales& floor() const { return floor_; }
  const Scales& state_scales() const { return state_scales_; }

  /// How often a trial has had another number of resets than the one before.
  int reset_changes() const { return reset_changes_; }

  /// Takes the scales from a solution. All that follows is for solutions with the same nodes.
  void measure(const Solution& solution);
  /// Gives a solution new nodes if it needs them, carries the directions over, and measures it.
  void adapt(Solved& solved, std::span<Vector> directions);

  /// The mean over the nodes, plus the parameters' part.
  double dot(const Vector& a, const Vector& b) const;
  double length(const Vector& a) const { return std::sqrt(dot(a, a)); }
  Vector normalised(Vector a) const;
  /// The unit direction of a free parameter.
  Vector unit(std::size_t parameter) const;

  Solution moved(const Solution& solution, const Vector& direction, double multiple) const;
  Vector difference(const Solution& to, const Solution& from) const;
  Solution between(const Solution& a, const Solution& b, double fraction) const {
    return moved(a, difference(b, a), fraction);
  }

  /// A step along a direction, cut short at the end of the range.
  struct Prediction {
    Solution solution;
    double length;
    int edge = -1;  ///< The free parameter that has reached the end of its range.
  };
  Prediction predict(const Solution& solution, const Vector& direction, double length) const;
  /// The least part of any free parameter's range that lies beyond the solution; negative outside.
  double margin(const Solution& solution) const;

  /// The solution that differs from the guess only across the normals, one for each free parameter.
  std::optional<Solved> correct(Solution guess, std::span<const Vector> normals);
  /// Takes the guess as it is.
  std::optional<Solved> evaluate(Solution solution);
  /// The direction that stays on the solutions, and has these inner products with the normals.
  std::optional<Vector> tangent(const Solved& solved, std::span<const Vector> normals,
                                const Vector& products) const;
  /// At a branch point: the direction across `tangent` that stays on the solutions too.
  std::optional<Vector> second_tangent(const Solved& solved, const Vector& tangent) const;

 private:
  std::optional<Linearisation> linearise(const Solution& solution);
  /// The equations that say how far a change goes along each normal, however its nodes slide.
  std::vector<Vector> rows_of(const Solution& solution, const Linearisation& linearisation,
                              std::span<const Vector> normals) const;
  /// From a solution of the linear equations, which is in units of the scales.
  std::optional<Vector> direction_of(const Solution& solution, const Linearisation& linearisation,
                                     std::optional<Vector> scaled) const;

  Shooting& shooting_;
  const Plane& plane_;
  std::vector<int> free_;
  Scales floor_;
  Scales state_scales_;
  Vector scales_;   ///< Of each entry of a direction.
  Vector weights_;  ///< Of each entry's square.
  double settled_growth_ = 0;
  int adaptations_ = 0;
  int resets_ = -1;
  int reset_changes_ = 0;
};

}  // namespace chaosweep
