// Small dense algebra on row-major square matrices.
#pragma once

#include <complex>
#include <optional>
#include <vector>

namespace chaosweep {

using Matrix = std::vector<double>;

/// The x with a x = b, if `a` is regular.
std::optional<std::vector<double>> solve(const Matrix& a, const std::vector<double>& b);

/// An orthonormal basis, row by row, of the vectors that the rows of `a` are all orthogonal to
/// within rounding. `a` has `size` columns, and entries of size 1 or less.
std::vector<double> null_space(const std::vector<double>& a, int size);

/// The Gram-Schmidt process, on rows of `size` entries.
void orthonormalise(std::vector<double>& rows, int size);

/// Subtracts from `a` `amount` times the projection on the span of some orthonormal rows. If these
/// are left eigenvectors, their eigenvalues fall by that amount and the others stay (Brauer's
/// theorem).
void deflate(Matrix& a, int size, const std::vector<double>& rows, double amount);

/// The largest singular value of a matrix with `size` columns, and entries of size 1 or less.
double largest_singular_value(const std::vector<double>& a, int size);

double determinant(const Matrix& a, int size);

/// The standard library's calls the C library, whose last bit varies with the CPU.
double modulus(std::complex<double> z);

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
double trace_along(const Matrix& a, int size, std::vector<double> normals);

}  // namespace chaosweep
