// Vector instructions and blocking would make the order of sums depend on the CPU.
#define EIGEN_DONT_VECTORIZE
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_NO_CPUID

#include "dynamics/linear.hpp"

#include <cmath>

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>

namespace chaosweep {
namespace {

using Rows =
    Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

/// The standard library's modulus calls the C library, whose last bit varies with the CPU.
double squared_modulus(std::complex<double> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

}  // namespace

std::optional<std::vector<double>> solve(const Matrix& a, const std::vector<double>& b) {
  const auto size = std::ssize(b);
  const Eigen::FullPivLU<Eigen::MatrixXd> factors(Rows(a.data(), size, size));
  const Eigen::VectorXd x = factors.solve(Eigen::Map<const Eigen::VectorXd>(b.data(), size));
  if (!factors.isInvertible() || !x.allFinite()) {
    return std::nullopt;
  }
  return std::vector<double>(x.begin(), x.end());
}

double Spectrum::radius() const {
  return std::sqrt(squared_modulus(values[0]));
}

double Spectrum::abscissa() const {
  return std::ranges::max(values, {}, [](std::complex<double> z) { return z.real(); }).real();
}

Spectrum spectrum_of(const Matrix& a, int size) {
  const Eigen::MatrixXd matrix = Rows(a.data(), size, size);
  if (!matrix.allFinite()) {
    return {std::vector<std::complex<double>>(size, std::nan(""))};
  }
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(matrix, false);
  Spectrum spectrum{{solver.eigenvalues().begin(), solver.eigenvalues().end()}};
  std::ranges::stable_sort(spectrum.values, std::greater(), squared_modulus);
  return spectrum;
}

double trace_along(const Matrix& a, int size, const std::vector<double>& normals) {
  const Rows matrix(a.data(), size, size);
  double trace = matrix.trace();
  std::vector<Eigen::VectorXd> basis;
  for (std::size_t first = 0; first < normals.size(); first += size) {
    Eigen::VectorXd normal = Eigen::Map<const Eigen::VectorXd>(&normals[first], size);
    for (const Eigen::VectorXd& unit : basis) {
      normal -= unit.dot(normal) * unit;
    }
    basis.emplace_back(normal.normalized());
    trace -= basis.back().dot(matrix.lazyProduct(basis.back()));
  }
  return trace;
}

}  // namespace chaosweep
