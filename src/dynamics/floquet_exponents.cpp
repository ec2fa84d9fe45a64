#include "dynamics/floquet_exponents.hpp"

#include <cmath>
#include <numeric>

#include "expression/op.hpp"

namespace chaosweep {
namespace {

/// A unit vector this near a line or a plane lies in it.
constexpr double aligned = 1e-7;

double length(const std::vector<double>& vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

/// Removes from a vector its part along a unit vector, and returns that part's size.
double take_part(std::vector<double>& vector, const std::vector<double>& unit) {
  const double part = std::inner_product(vector.begin(), vector.end(), unit.begin(), 0.0);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    vector[i] -= part * unit[i];
  }
  return part;
}

bool lies_in_plane(std::vector<double> vector, const std::vector<double>& first,
                   const std::vector<double>& second) {
  take_part(vector, first);
  take_part(vector, second);
  return length(vector) < aligned;
}

}  // namespace

std::optional<std::vector<double>> floquet_exponents(const std::array<Frame, 3>& frames) {
  const auto& [zeroth, first, second] = frames;
  std::vector<double> exponents;
  for (std::size_t k = 0; (k = exponents.size()) < zeroth.vectors.size();) {
    // In the plane of its first two places, the vector goes from (1, 0) to (c, s) and to (a, b).
    std::vector<double> across = first.vectors[k];
    const double c = take_part(across, zeroth.vectors[k]);
    const double s = length(across);
    if (s < aligned || std::isinf(second.growth[k])) {
      exponents.push_back(second.growth[k]);
      continue;
    }
    for (double& component : across) {
      component /= s;
    }
    std::vector<double> rest = second.vectors[k];
    const double a = take_part(rest, zeroth.vectors[k]);
    const double b = take_part(rest, across);
    if (!(length(rest) < aligned * s + 1e-14 / s)) {
      return std::nullopt;
    }
    const double ratio = compute(Op::exp, second.growth[k] - first.growth[k]);
    const double trace = ratio * b / s;
    const double determinant = ratio * (c * b / s - a);
    const double discriminant = trace * trace - 4 * determinant;
    const double larger =
        discriminant < 0 ? std::sqrt(determinant) : (std::abs(trace) + std::sqrt(discriminant)) / 2;
    exponents.push_back(first.growth[k] + compute(Op::log, larger));
    if (k + 1 < zeroth.vectors.size()) {
      if (!lies_in_plane(second.vectors[k], first.vectors[k], first.vectors[k + 1]) ||
          !lies_in_plane(second.vectors[k + 1], first.vectors[k], first.vectors[k + 1])) {
        return std::nullopt;
      }
      exponents.push_back(second.growth[k] + second.growth[k + 1] - exponents[k]);
    }
  }
  return exponents;
}

}  // namespace chaosweep
