// The operations that expressions are made of.
#pragma once

#include <cstdint>
#include <string_view>

namespace chaosweep {

// clang-format off
enum class Op : std::uint8_t {
  // Leaves. `turns` counts an angle's whole turns, and `discrete` is a variable that changes only
  // between steps. `unknown` is a value that is supplied later, such as a highest derivative that
  // the equations have yet to be solved for.
  number, parameter, state, turns, discrete, time, unknown,
  // One operand.
  negate, square, sqrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log,
  expm1, log1p, asinh, erf,
  abs, sign, floor, ellipk, binary_exponent, binary_fraction,
  // Two. `when` is b where a > 0, and 0 elsewhere, even if b is not finite there.
  // It is no switch: `a` is constant over a step, or both of its signs give one smooth function.
  add, subtract, multiply, divide, pow, atan2, min, max, mod, when,
  // Three: a b + c, rounded once.
  fma,
};
// clang-format on

constexpr int arity(Op op) {
  if (op < Op::negate) {
    return 0;
  }
  return op < Op::add ? 1 : (op < Op::fma ? 2 : 3);
}

/// An elementary function, whose result IEEE 754 does not define exactly.
constexpr bool is_function(Op op) {
  return (op > Op::sqrt && op < Op::abs) || op == Op::pow || op == Op::atan2;
}

/// The enumerator's name, which for a function is also its name in equations.
std::string_view name_of(Op op);

/// The same bits on every machine: the functions are the kernels', not the C library's.
double compute(Op op, double a, double b = 0, double c = 0);

/// Likewise, for a positive finite x. It is whole for a power of 10.
double decimal_log(double x);

/// For reference solutions.
long double compute(Op op, long double a, long double b, long double c);

}  // namespace chaosweep
