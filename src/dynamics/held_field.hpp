// The right-hand side of a model where sliding or contact holds its orbits on a surface.
#pragma once

#include <optional>

#include "dynamics/jacobian.hpp"
#include "model/problem.hpp"

namespace chaosweep {

class HeldField {
 public:
  explicit HeldField(const Problem& problem);

  /// The discrete variables of an orbit at this point, if it is held there.
  std::optional<std::vector<double>> modes(const Inputs<double>& at) const;
  /// Whether the point lies beyond a wall or a threshold.
  bool is_barred(const Inputs<double>& at) const;

  /// These two need the modes as the discrete variables, and as the one unknown a rate at which a
  /// point is pulled on to the surfaces. With that, a held rest point is a regular one.
  Formula rates;
  Jacobian jacobian;

 private:
  Formula modes_;  ///< The discrete variables, and then the number of surfaces that hold.
  Formula barred_;
};

}  // namespace chaosweep
