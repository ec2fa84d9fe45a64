// The linear algebra of multiple shooting. Its work grows in proportion to the number of nodes, and
// it uses only orthogonal transformations, so it is stable however unstable the orbit is (Wright,
// SIAM J. Sci. Stat. Comput. 13, 1992).
#pragma once

#include <span>
#include "dynamics/linear.hpp"
#include "dynamics/solutions/solution.hpp"

namespace chaosweep {

/// The equations u[k + 1] = A[k] u[k] + B[k] p + r[k] round a ring, for the changes u of the nodes
/// and p of the parameters. Those of a rest point are 0 = A u + B p + r.
struct CyclicSystem {
  int columns() const { return width + parameters + 1; }
  /// The rows of [A B r].
  double* block(int k) { return &blocks[k * width * columns()]; }
  const double* block(int k) const { return &blocks[k * width * columns()]; }
  /// The first `size` rows and columns of A[k].
  Matrix jacobian(int k, int size) const;
  /// The largest entry of any r.
  double residual() const;

  int nodes = 0;
  int width = 0;
  int parameters = 0;
  bool is_ring = true;
  Vector blocks = {};
};

/// The system with all nodes but the first eliminated. A solution lists each u, and then p.
class Condensed {
 public:
  explicit Condensed(const CyclicSystem& system);

  /// With one more equation, row . solution = value, for each parameter. Each r counts `weight`
  /// times.
  std::optional<Vector> solve(std::span<const Vector> rows, const Vector& values,
                              double weight) const;
  /// With no parameters: the step of Levenberg and Marquardt, with a damping in proportion to the
  /// residual. It converges quadratically, even to a solution that is one of a continuum.
  Vector damped_step() const;
  /// The unit null vector of the equations with these rows, which must be nearly singular.
  std::optional<Vector> null_vector(std::span<const Vector> rows) const;

 private:
  /// The square matrix of the first node and the parameters, with the right-hand side as its last
  /// column.
  Vector bordered(std::span<const Vector> rows, double weight) const;
  Vector expand(const Vector& first, double weight) const;

  int width_;
  int free_;        ///< The first node's values and the parameters.
  Vector reduced_;  ///< The equations that these must obey. The last column is the constant term.
  Vector all_;      ///< Each value of a solution as an affine function of them.
};

/// The eigenvalues of the product of square matrices, the first of which acts first. Each is as
/// accurate as the factors make it, however much larger another is.
Spectrum product_spectrum(std::span<const Matrix> factors, int size);

Matrix product(const Matrix& a, const Matrix& b, int size);
double largest_entry(std::span<const double> values);

}  // namespace chaosweep
