// Periodic orbits, refined by Newton's method on the return map. Its Jacobian comes from central
// differences, which need no tangent kernel and hold across jumps.
#pragma once

#include "analysis/section/returns.hpp"

namespace chaosweep {

struct Cycle {
  Track points;       ///< One period, and the first point again at its end.
  double multiplier;  ///< The largest modulus of a Floquet multiplier across the orbit.

  int period() const { return static_cast<int>(points.size()) - 1; }
  double time() const { return points.time(points.size() - 1) - points.time(0); }
  /// Whole turns of an angle in one period, per return.
  double winding(const Space& space, std::size_t angle) const;
  double distance(const Space& space, const double* point) const;
};

struct CycleGuess {
  const Course* course;  ///< The search begins at the end of its track.
  int candidate;         ///< The period is this, or a divisor of it.
};

/// For each guess, the attracting cycle of least period that Newton's method finds, if any.
std::vector<std::optional<Cycle>> find_stable_cycles(const Section& section, const Solver& solver,
                                                     std::span<const CycleGuess> guesses);

}  // namespace chaosweep
