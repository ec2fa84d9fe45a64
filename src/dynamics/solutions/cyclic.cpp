#include "dynamics/solutions/cyclic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "model/random.hpp"

namespace chaosweep {
namespace {

/// Householder's reflections make the first `pivots` columns upper triangular.
void triangularise(double* a, int rows, int columns, int pivots) {
  for (int j = 0; j < std::min(pivots, rows - 1); ++j) {
    double below = 0;
    for (int i = j + 1; i < rows; ++i) {
      below += a[i * columns + j] * a[i * columns + j];
    }
    if (below == 0) {
      continue;
    }
    double& pivot = a[j * columns + j];
    const double length = std::copysign(std::sqrt(pivot * pivot + below), pivot);
    pivot += length;
    const double factor = 1 / (length * pivot);
    for (int c = j + 1; c < columns; ++c) {
      double along = 0;
      for (int i = j; i < rows; ++i) {
        along += a[i * columns + j] * a[i * columns + c];
      }
      for (int i = j; i < rows; ++i) {
        a[i * columns + c] -= along * factor * a[i * columns + j];
      }
    }
    pivot = -length;
    for (int i = j + 1; i < rows; ++i) {
      a[i * columns + j] = 0;
    }
  }
}

/// The least-squares solution of rows of `size` + 1 entries, whose last is the right-hand side. A
/// pivot counts as at least `least_pivot`.
Vector least_squares(Vector rows, int size, double least_pivot = 0) {
  triangularise(rows.data(), static_cast<int>(rows.size()) / (size + 1), size + 1, size);
  Vector x(size);
  for (int i = size - 1; i >= 0; --i) {
    const double* row = &rows[i * (size + 1)];
    x[i] = row[size];
    for (int j = i + 1; j < size; ++j) {
      x[i] -= row[j] * x[j];
    }
    x[i] /= std::abs(row[i]) < least_pivot ? least_pivot : row[i];
  }
  return x;
}

Matrix identity_matrix(int size) {
  Matrix unit(static_cast<std::size_t>(size) * size);
  for (int i = 0; i < size; ++i) {
    unit[i * size + i] = 1;
  }
  return unit;
}

/// Divides by a power of 2 that brings the largest entry near 1, and returns its exponent.
int take_exponent(Matrix& a) {
  int exponent = 0;
  std::frexp(largest_entry(a), &exponent);
  for (double& entry : a) {
    entry = std::ldexp(entry, -exponent);
  }
  return exponent;
}

/// Those of the plain product. Their squares stay in the range of floating point.
std::vector<std::complex<double>> plain_eigenvalues(std::span<const Matrix> factors, int size) {
  Matrix whole = factors[0];
  int exponent = take_exponent(whole);
  for (const Matrix& factor : factors.subspan(1)) {
    whole = product(factor, whole, size);
    exponent += take_exponent(whole);
  }
  std::vector<std::complex<double>> values = spectrum_of(whole, size).values;
  for (std::complex<double>& value : values) {
    value *= std::ldexp(1.0, std::min(exponent, 480));
  }
  return values;
}

Matrix diagonal_block(const Matrix& a, int size, int first, int end) {
  Matrix block;
  for (int i = first; i < end; ++i) {
    block.insert(block.end(), a.begin() + i * size + first, a.begin() + i * size + end);
  }
  return block;
}

/// One lap of orthogonal iteration, which moves the columns of `basis` on. It returns factors with
/// the product's eigenvalues, all of them triangular except the last.
std::vector<Matrix> triangular_lap(std::span<const Matrix> factors, int size, Matrix& basis) {
  const Matrix first = basis;
  std::vector<Matrix> triangles;
  Vector work(2 * basis.size());
  for (const Matrix& factor : factors) {
    Matrix image = product(factor, basis, size);
    for (int k = 0; k < size * size; ++k) {
      work[k / size * size + k] = image[k];
      work[k / size * size + k + size] = k / size == k % size ? 1 : 0;
    }
    triangularise(work.data(), size, 2 * size, size);
    for (int k = 0; k < size * size; ++k) {
      image[k] = work[k / size * size + k];
      basis[k % size * size + k / size] = work[k / size * size + k + size];
    }
    triangles.push_back(std::move(image));
  }
  Matrix inverse(first.size());
  for (int k = 0; k < size * size; ++k) {
    inverse[k % size * size + k / size] = first[k];
  }
  triangles.push_back(product(inverse, basis, size));
  return triangles;
}

}  // namespace

double largest_entry(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    largest = std::isnan(value) ? HUGE_VAL : std::max(largest, std::abs(value));
  }
  return largest;
}

Matrix product(const Matrix& a, const Matrix& b, int size) {
  Matrix c(a.size());
  for (int i = 0; i < size; ++i) {
    for (int k = 0; k < size; ++k) {
      for (int j = 0; j < size; ++j) {
        c[i * size + j] += a[i * size + k] * b[k * size + j];
      }
    }
  }
  return c;
}

Matrix CyclicSystem::jacobian(int k, int size) const {
  Matrix a(static_cast<std::size_t>(size) * size);
  for (int i = 0; i < size; ++i) {
    std::copy_n(block(k) + i * columns(), size, &a[i * size]);
  }
  return a;
}

double CyclicSystem::residual() const {
  double largest = 0;
  for (std::size_t i = columns() - 1; i < blocks.size(); i += columns()) {
    largest = std::max(largest, std::abs(blocks[i]));
  }
  return largest;
}

Condensed::Condensed(const CyclicSystem& system)
    : width_(system.width), free_(system.columns() - 1) {
  const int d = width_;
  const int affine = free_ + 1;
  // A row holds the coefficients of the node to eliminate, of the next node, and of the free
  // values.
  const int stride = 2 * d + affine;
  Vector work(static_cast<std::size_t>(2 * d) * stride);
  Vector eliminated(static_cast<std::size_t>(system.nodes - 1) * d * stride);
  double* lower = &work[d * stride];
  for (int i = 0; i < d; ++i) {
    work[i * stride + i] = system.is_ring ? -1 : 0;
    std::copy_n(system.block(0) + i * affine, affine, &work[i * stride + 2 * d]);
  }
  for (int k = 1; k < system.nodes; ++k) {
    std::fill_n(lower, d * stride, 0);
    for (int i = 0; i < d; ++i) {
      const double* row = system.block(k) + i * affine;
      std::copy_n(row, d, lower + i * stride);
      lower[i * stride + d + i] = -1;
      std::copy(row + d, row + affine, lower + i * stride + 3 * d);
    }
    triangularise(work.data(), 2 * d, stride, d);
    std::copy_n(work.begin(), d * stride, &eliminated[(k - 1) * d * stride]);
    for (int i = 0; i < d; ++i) {
      std::copy_n(lower + i * stride + d, d, &work[i * stride]);
      std::fill_n(&work[i * stride + d], d, 0);
      std::copy_n(lower + i * stride + 2 * d, affine, &work[i * stride + 2 * d]);
    }
  }
  reduced_.resize(static_cast<std::size_t>(d) * affine);
  for (int i = 0; i < d; ++i) {
    double* row = &reduced_[i * affine];
    std::copy_n(&work[i * stride + 2 * d], affine, row);
    std::transform(row, row + d, &work[i * stride], row, std::plus());
    // The rates of a stiff model differ by many orders.
    const double size = system.is_ring ? 0 : largest_entry({row, row + free_});
    std::transform(row, row + affine, row,
                   [&](double entry) { return size > 0 ? entry / size : entry; });
  }

  all_.resize(static_cast<std::size_t>(system.nodes * d + system.parameters) * affine);
  for (int i = 0; i < free_; ++i) {
    all_[(i < d ? i : (system.nodes - 1) * d + i) * affine + i] = 1;
  }
  for (int k = system.nodes - 1; k > 0; --k) {
    double* own = &all_[k * d * affine];
    const double* next = &all_[(k + 1) % system.nodes * d * affine];
    for (int i = d - 1; i >= 0; --i) {
      const double* row = &eliminated[((k - 1) * d + i) * stride];
      for (int c = 0; c < affine; ++c) {
        double sum = row[2 * d + c];
        for (int j = 0; j < d; ++j) {
          sum += row[d + j] * next[j * affine + c] + (j > i ? row[j] * own[j * affine + c] : 0);
        }
        own[i * affine + c] = -sum / row[i];
      }
    }
  }
}

Vector Condensed::bordered(std::span<const Vector> rows, double weight) const {
  const int affine = free_ + 1;
  Vector matrix = reduced_;
  matrix.resize((width_ + rows.size()) * affine);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t i = 0; i < rows[r].size(); ++i) {
      for (int c = 0; c < affine; ++c) {
        matrix[(width_ + r) * affine + c] += rows[r][i] * all_[i * affine + c];
      }
    }
  }
  for (std::size_t i = free_; i < matrix.size(); i += affine) {
    matrix[i] *= -weight;
  }
  return matrix;
}

Vector Condensed::expand(const Vector& first, double weight) const {
  Vector solution(all_.size() / (free_ + 1));
  for (std::size_t i = 0; i < solution.size(); ++i) {
    const double* row = &all_[i * (free_ + 1)];
    solution[i] = std::inner_product(first.begin(), first.end(), row, weight * row[free_]);
  }
  return solution;
}

std::optional<Vector> Condensed::solve(std::span<const Vector> rows, const Vector& values,
                                       double weight) const {
  Vector matrix = bordered(rows, weight);
  for (std::size_t r = 0; r < values.size(); ++r) {
    matrix[(width_ + r) * (free_ + 1) + free_] += values[r];
  }
  Vector solution = expand(least_squares(std::move(matrix), free_), weight);
  return std::isfinite(largest_entry(solution)) ? std::optional(std::move(solution)) : std::nullopt;
}

Vector Condensed::damped_step() const {
  Vector matrix = bordered({}, 1);
  double residual = 0;
  for (int i = 0; i < width_; ++i) {
    residual = std::max(residual, std::abs(matrix[i * (free_ + 1) + free_]));
  }
  matrix.resize(2 * matrix.size());
  for (int i = 0; i < width_; ++i) {
    // The least damping lies above the integrator's error in the matrix.
    matrix[(width_ + i) * (free_ + 1) + i] = std::max(0.05 * residual, 1e-7);
  }
  return expand(least_squares(std::move(matrix), free_), 1);
}

/// One step of inverse iteration is enough, from a right-hand side in general position.
std::optional<Vector> Condensed::null_vector(std::span<const Vector> rows) const {
  Vector matrix = bordered(rows, 0);
  Random random(1);
  for (int i = 0; i < width_; ++i) {
    matrix[i * (free_ + 1) + free_] = random.between(-1, 1);
  }
  Vector vector = expand(least_squares(std::move(matrix), free_, 1e-15), 0);
  const double size = largest_entry(vector);
  if (!std::isfinite(size) || size == 0) {
    return std::nullopt;
  }
  std::ranges::transform(vector, vector.begin(), [&](double entry) { return entry / size; });
  return vector;
}

/// A few laps of orthogonal iteration separate the eigenvalues of very different sizes, and each
/// group that is left is small enough in its range for the plain product.
Spectrum product_spectrum(std::span<const Matrix> factors, int size) {
  Spectrum spectrum{plain_eigenvalues(factors, size)};
  const double largest = spectrum.radius();
  if (!(largest > 100)) {
    return spectrum;
  }
  Matrix basis = identity_matrix(size);
  std::vector<Matrix> triangles;
  for (int lap = 0; lap < 4; ++lap) {
    triangles = triangular_lap(factors, size, basis);
  }
  spectrum.values.clear();
  for (int first = 0, end = 1; end <= size; ++end) {
    double coupling = 0;
    for (int i = end; i < size; ++i) {
      coupling = std::max(
          coupling, largest_entry({&triangles.back()[i * size], static_cast<std::size_t>(end)}));
    }
    if (coupling < 1e-13) {
      std::vector<Matrix> blocks;
      std::ranges::transform(triangles, std::back_inserter(blocks), [&](const Matrix& each) {
        return diagonal_block(each, size, first, end);
      });
      std::ranges::copy(plain_eigenvalues(blocks, end - first),
                        std::back_inserter(spectrum.values));
      first = end;
    }
  }
  std::ranges::stable_sort(spectrum.values, std::greater(), modulus);
  return spectrum;
}

}  // namespace chaosweep
