// Small dense algebra on row-major square matrices.
#pragma once

#include <complex>
#include <optional>
#include <vector>

namespace chaosweep {

using Matrix = std::vector<double>;

/// The x with a x = b, if `a` is regular.
std::optional<std::vector<double>> solve(const Matrix& a, const std::vector<double>& b);

/// The eigenvalues of a matrix; NaN if it is not finite.
struct Spectrum {
  std::vector<std::complex<double>> values;  ///< By falling modulus.

  /// The largest modulus.
  double radius() const;
  /// The largest real part.
  double abscissa() const;
};

Spectrum spectrum_of(const Matrix& a, int size);

/// The trace of `a` on the space that is orthogonal to all the rows of `normals`.
double trace_along(const Matrix& a, int size, const std::vector<double>& normals);

}  // namespace chaosweep
