#include "expression/op.hpp"

#include <array>
#include <cassert>
#include <cmath>
#include <limits>
#include <numbers>

#include "expression/elementary.hpp"

namespace chaosweep {
namespace {

using One = kernel::Pack<double, 1, 1>;

/// K(k) = pi / (2 agm(1, sqrt(1 - k^2))), Abramowitz and Stegun 17.6.
template <class T>
T elliptic_k(T modulus) {
  if (std::abs(modulus) == 1) {
    return std::numeric_limits<T>::infinity();
  }
  T a = 1;
  T b = std::sqrt((1 - modulus) * (1 + modulus));
  while (a - b > 4 * std::numeric_limits<T>::epsilon() * a) {
    const T mean = (a + b) / 2;
    b = std::sqrt(a * b);
    a = mean;
  }
  return std::numbers::pi_v<T> / (a + b);
}

/// The operations whose results IEEE 754 defines exactly, and which so agree on every machine.
template <class T>
T compute_exactly(Op op, T a, T b, T c) {
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::square: return a * a;
    case Op::sqrt: return std::sqrt(a);
    case Op::abs: return std::abs(a);
    case Op::sign: return a > 0 ? 1 : (a < 0 ? -1 : a);
    case Op::floor: return std::floor(a);
    case Op::ellipk: return elliptic_k(a);
    case Op::binary_exponent: return std::logb(a);
    case Op::binary_fraction: return std::isnormal(a) ? std::scalbn(a, -std::ilogb(a)) : a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::min: return a < b || std::isnan(a) ? a : b;
    case Op::max: return a > b || std::isnan(a) ? a : b;
    case Op::mod: return a - b * std::floor(a / b);
    case Op::when: return a > 0 ? b : 0;
    default: assert(op == Op::fma); return std::fma(a, b, c);
  }
  // clang-format on
}

/// sin(x + quarters pi/2). The C library's reduction of a long double is ten times slower.
long double shifted_sine(long double x, int quarters) {
  // pi/2 in two parts. The first has 33 bits, so its product with the count is exact.
  constexpr long double high = 0x1.921fb544p0L;
  constexpr long double low = 0x1.0b4611a62633145cp-34L;
  if (!(std::abs(x) < 1e9L)) {
    return quarters == 0 ? std::sin(x) : std::cos(x);
  }
  const auto count =
      static_cast<long>(std::nearbyint(static_cast<double>(x) * (2 / std::numbers::pi)));
  const long double rest = (x - count * high) - count * low;
  const long double value = ((count + quarters) & 1) == 0 ? std::sin(rest) : std::cos(rest);
  return ((count + quarters) & 2) == 0 ? value : -value;
}

}  // namespace

std::string_view name_of(Op op) {
  static constexpr auto names = std::to_array<std::string_view>({"number",
                                                                 "parameter",
                                                                 "state",
                                                                 "turns",
                                                                 "discrete",
                                                                 "time",
                                                                 "unknown",
                                                                 "negate",
                                                                 "square",
                                                                 "sqrt",
                                                                 "sin",
                                                                 "cos",
                                                                 "tan",
                                                                 "asin",
                                                                 "acos",
                                                                 "atan",
                                                                 "sinh",
                                                                 "cosh",
                                                                 "tanh",
                                                                 "exp",
                                                                 "log",
                                                                 "expm1",
                                                                 "log1p",
                                                                 "asinh",
                                                                 "erf",
                                                                 "abs",
                                                                 "sign",
                                                                 "floor",
                                                                 "ellipk",
                                                                 "binary_exponent",
                                                                 "binary_fraction",
                                                                 "add",
                                                                 "subtract",
                                                                 "multiply",
                                                                 "divide",
                                                                 "pow",
                                                                 "atan2",
                                                                 "min",
                                                                 "max",
                                                                 "mod",
                                                                 "when",
                                                                 "fma"});
  static_assert(names.size() == static_cast<std::size_t>(Op::fma) + 1);
  return names[static_cast<std::size_t>(op)];
}

double compute(Op op, double a, double b, double c) {
  if (!is_function(op)) {
    return compute_exactly(op, a, b, c);
  }
  if ((op == Op::sin || op == Op::cos || op == Op::tan) &&
      std::abs(a) >= kernel::Format<double>::largest_angle) {
    return static_cast<double>(compute(op, static_cast<long double>(a), 0.0L, 0.0L));
  }
  if (op == Op::sin || op == Op::cos) {
    const auto [sine, cosine] = precise_sine_cosine(One::of(a));
    return (op == Op::sin ? sine : cosine).get(0);
  }
  return elementary(op, One::of(a), One::of(b)).get(0);
}

double decimal_log(double x) {
  const kernel::DoubleWord<One> inverse_log_of_ten{One::of(0x1.bcb7b1526e50ep-2),
                                                   One::of(0x1.95355baaafad3p-57)};
  const auto [high, low] = product(precise_log(One::of(x)), inverse_log_of_ten);
  return (high + low).get(0);
}

long double compute(Op op, long double a, long double b, long double c) {
  // clang-format off
  switch (op) {
    case Op::sin: return shifted_sine(a, 0);
    case Op::cos: return shifted_sine(a, 1);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::atan2: return std::atan2(a, b);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::expm1: return std::expm1(a);
    case Op::log1p: return std::log1p(a);
    case Op::asinh: return std::asinh(a);
    case Op::erf: return std::erf(a);
    case Op::pow: return std::pow(a, b);
    default: return compute_exactly(op, a, b, c);
  }
  // clang-format on
}

}  // namespace chaosweep
