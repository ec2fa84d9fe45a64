// The kernels' elementary functions, chosen by their operation.
#pragma once

#include <cassert>

#include "expression/op.hpp"
#include "kernels/math/exponential.hpp"
#include "kernels/math/trigonometric.hpp"

namespace chaosweep {

/// All but the sine and the cosine, of which there are two kinds.
template <class P>
P elementary(Op op, const P& a, const P& b) {
  // clang-format off
  switch (op) {
    case Op::tan: return tan(a);
    case Op::asin: return asin(a);
    case Op::acos: return acos(a);
    case Op::atan: return atan(a);
    case Op::atan2: return atan2(a, b);
    case Op::sinh: return sinh(a);
    case Op::cosh: return cosh(a);
    case Op::tanh: return tanh(a);
    case Op::exp: return exp(a);
    case Op::log: return log(a);
    case Op::expm1: return expm1(a);
    case Op::log1p: return log1p(a);
    case Op::asinh: return asinh(a);
    case Op::erf: return erf(a);
    default: assert(op == Op::pow); return pow(a, b);
  }
  // clang-format on
}

}  // namespace chaosweep
