// The natural size of functions of an orbit: their magnitude, with each state at its scale.
#pragma once

#include "dynamics/scales.hpp"

namespace chaosweep {

class QuantitySizes {
 public:
  QuantitySizes(const ScaleFinder& finder, std::span<const Expr> quantities);

  /// At a point of an orbit.
  std::vector<double> at(const InitialCondition& initial, Inputs<double> point) const;
  std::vector<double> at_start(const InitialCondition& initial) const;

 private:
  const ScaleFinder& finder_;
  Formula magnitudes_;  ///< Given the scales as their `unknown` leaves.
};

}  // namespace chaosweep
