#include "dynamics/solutions/stability.hpp"

#include <algorithm>
#include <cmath>
#include "expression/op.hpp"

namespace chaosweep {
namespace {

/// Multipliers, and test functions made from them, are not more accurate than this.
constexpr double multiplier_noise = 1e-7;

double spectral_radius(const Stability& stability) {
  double radius = 0;
  for (const std::complex<double> value : stability.values) {
    radius = std::max(radius, modulus(value));
  }
  return radius;
}

}  // namespace

double Stability::growth(std::complex<double> value) const {
  return at_rest ? value.real() : compute(Op::log, modulus(value));
}

double Stability::noise(std::complex<double> value) const {
  return at_rest ? 1e-13 * spectral_radius(*this) + 1e-8 * modulus(value) : multiplier_noise;
}

int Stability::unstable() const {
  return static_cast<int>(std::ranges::count_if(values, [&](std::complex<double> value) {
    return growth(value) > 0 && growth(value) > noise(value);
  }));
}

std::optional<std::complex<double>> Stability::nearest_pair() const {
  std::optional<std::complex<double>> nearest;
  for (const std::complex<double> value : values) {
    // Rounding splits a double real value into such a pair.
    if (value.imag() > 1e-6 * modulus(value) &&
        (!nearest || std::abs(growth(value)) < std::abs(growth(*nearest)))) {
      nearest = value;
    }
  }
  return nearest;
}

/// For a real value, this is the determinant with only its two smallest factors. It has the
/// determinant's sign, cannot overflow, and stays smooth where the two multipliers of a
/// conservative model meet.
double Stability::test(Critical critical) const {
  if (critical == Critical::pair) {
    const std::optional<std::complex<double>> pair = nearest_pair();
    return pair ? growth(*pair) : std::nan("");
  }
  if (at_rest && critical == Critical::doubling) {
    return 1;
  }
  const double target = at_rest ? 0 : (critical == Critical::steady ? 1 : -1);
  double sign = 1;
  double least = HUGE_VAL;
  double second = HUGE_VAL;
  for (const std::complex<double> value : values) {
    // A complex pair counts twice. Rounding may pair a tiny multiplier with one that is left out.
    sign = value.real() < target ? -sign : sign;
    const double gap = modulus(value - target);
    second = std::min(second, std::max(least, gap));
    least = std::min(least, gap);
  }
  if (at_rest) {
    return values.empty() ? 1 : sign * least * (values.size() > 1 ? second : 1);
  }
  return values.empty() ? 1 : sign * least * std::min(second, 1.0);
}

bool Stability::is_clear(Critical critical) const {
  if (critical == Critical::pair) {
    const std::optional<std::complex<double>> pair = nearest_pair();
    return pair && std::abs(growth(*pair)) > noise(*pair);
  }
  if (!at_rest) {
    return std::abs(test(critical)) > multiplier_noise;
  }
  const double rounding = noise(0);
  return critical == Critical::steady &&
         std::ranges::all_of(values,
                             [&](std::complex<double> value) { return modulus(value) > rounding; });
}

}  // namespace chaosweep
