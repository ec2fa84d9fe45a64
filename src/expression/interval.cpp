#include "expression/interval.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace chaosweep {
namespace {

Interval hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
    return {};
  }
  return {std::min(values), std::max(values)};
}

Interval clamped(Interval a, double low, double high) {
  return {std::clamp(a.low, low, high), std::clamp(a.high, low, high)};
}

Interval monotonic(Op op, Interval a) {
  return hull({compute(op, a.low), compute(op, a.high)});
}

Interval magnitude(Interval a) {
  return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)};
}

}  // namespace

Interval operator+(Interval a, Interval b) {
  return hull({a.low + b.low, a.high + b.high});
}

Interval operator-(Interval a, Interval b) {
  return hull({a.low - b.high, a.high - b.low});
}

Interval operator*(Interval a, Interval b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  return hull(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
}

Interval compute(Op op, Interval a, Interval b, Interval c) {
  const Interval all;
  switch (op) {
    case Op::negate:
    case Op::sign:
    case Op::floor:
    case Op::atan:
    case Op::tanh:
    case Op::asinh:
    case Op::erf:
    case Op::expm1:
      return monotonic(op, a);
    case Op::sinh:
      return {a.low < 0 ? all.low : a.low, a.high > 0 ? all.high : a.high};
    case Op::exp: {
      const Interval range = monotonic(op, a);
      return {std::max(range.low, std::numeric_limits<double>::min()), std::max(range.high, 1.0)};
    }
    case Op::abs:
    case Op::square:
    case Op::cosh:
      return monotonic(op, magnitude(a));
    case Op::sqrt:
    case Op::log:
      return monotonic(op, clamped(a, 0, all.high));
    case Op::log1p:
      return monotonic(op, clamped(a, -1, all.high));
    case Op::when:
      return a.high <= 0 ? Interval(0) : hull({b.low, b.high, a.low > 0 ? b.low : 0});
    case Op::asin:
    case Op::acos:
      return monotonic(op, clamped(a, -1, 1));
    case Op::sin:
    case Op::cos:
      return a.low == a.high ? monotonic(op, a) : Interval(-1, 1);
    case Op::atan2:
      return {-std::numbers::pi, std::numbers::pi};
    case Op::divide:
      return b.low > 0 || b.high < 0 ? a * hull({1 / b.low, 1 / b.high}) : all;
    case Op::pow:
      if (a.low < 0) {
        return all;
      }
      return hull({compute(op, a.low, b.low), compute(op, a.low, b.high),
                   compute(op, a.high, b.low), compute(op, a.high, b.high)});
    case Op::min:
    case Op::max:
      return {compute(op, a.low, b.low), compute(op, a.high, b.high)};
    case Op::mod:
      return hull({0, b.low, b.high});
    case Op::fma:
      return a * b + c;
    default:
      return all;
  }
}

}  // namespace chaosweep
