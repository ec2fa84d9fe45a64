// Small dense algebra on row-major square matrices.
#pragma once

#include <optional>
#include <vector>

namespace chaosweep {

using Matrix = std::vector<double>;

/// The x with a x = b, if `a` is regular.
std::optional<std::vector<double>> solve(const Matrix& a, const std::vector<double>& b);

struct Spectrum {
  double radius;    ///< The largest modulus of an eigenvalue.
  double abscissa;  ///< The largest real part.
};

Spectrum spectrum_of(const Matrix& a, int size);

/// The trace of `a` on the space that is orthogonal to all the rows of `normals`.
double trace_along(const Matrix& a, int size, const std::vector<double>& normals);

}  // namespace chaosweep
