// The stability of a solution, and the functions whose zeros are its bifurcations (Kuznetsov,
// Elements of Applied Bifurcation Theory, chapter 10).
#pragma once

#include <cstdint>
#include "dynamics/linear.hpp"

namespace chaosweep {

/// How eigenvalues or multipliers reach the boundary of stability.
enum class Critical : std::uint8_t {
  steady,    ///< An eigenvalue is 0, or a multiplier 1.
  doubling,  ///< A multiplier is -1.
  pair,      ///< A complex pair lies on the imaginary axis, or on the unit circle.
};

struct Stability {
  /// The real part of an eigenvalue, or the logarithm of a multiplier's modulus.
  double growth(std::complex<double> value) const;
  /// The growth that the error of its computation could give a value.
  double noise(std::complex<double> value) const;
  /// The directions that grow by more than that.
  int unstable() const;
  /// It changes sign there. That of a pair is NaN if there is none.
  double test(Critical critical) const;
  /// Whether that sign is more than an error of the computation.
  bool is_clear(Critical critical) const;
  /// The pair's member that is nearest to the boundary.
  std::optional<std::complex<double>> nearest_pair() const;
  /// False if it may be one of a continuum, as the orbits of a model that conserves energy are.
  bool is_isolated() const { return is_clear(Critical::steady); }

  bool at_rest = false;
  /// The eigenvalues of a rest point, or else the Floquet multipliers, by falling growth. Those
  /// that are 0 or 1 whatever the parameters are left out: along the orbit, along a neutral
  /// direction, and across a conserved total.
  std::vector<std::complex<double>> values;
};

}  // namespace chaosweep
