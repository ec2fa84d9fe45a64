// Periodic orbits, by Newton's method on the Poincare map.
#pragma once

#include "dynamics/returns.hpp"

namespace chaosweep {

struct Cycle {
  SectionPoints points;  ///< One period, and the first point again at its end.
  /// The Floquet multipliers. On a surface, a 0 stands in place of the 1 along the orbit, as it
  /// does for each neutral direction and conserved total.
  Spectrum multipliers;
  Scales scales;  ///< Those of the shot that found it.

  int period() const { return static_cast<int>(points.size()) - 1; }
  double time() const { return points.time(points.size() - 1) - points.time(0); }
  /// To the nearest of its points.
  double distance(const StateSpace& space, const double* point) const;
  /// `accuracy` is the integrator's.
  bool attracts(double accuracy) const;
  /// Whether its period is minimal, so that it is not a shorter cycle repeated.
  bool is_prime(const StateSpace& space, double accuracy) const;
};

/// For each guess, the cycle of `returns` points that Newton's method reaches, stable or not.
std::vector<std::optional<Cycle>> find_cycles(const PoincareMap& map,
                                              std::span<const Shot> guesses);

/// An orbit that nearly repeats.
struct CycleGuess {
  std::size_t orbit;
  Scales scales;
  int candidate;  ///< The period is this, or a divisor of it.
};

/// For each guess, the attracting cycle of least period that is found from its orbit's last point.
std::vector<std::optional<Cycle>> find_attracting_cycles(const PoincareMap& map,
                                                         std::span<const SectionOrbit> orbits,
                                                         std::span<const CycleGuess> guesses);

}  // namespace chaosweep
