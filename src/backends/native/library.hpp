// The functions that kernels borrow from SLEEF. Its `cinz` variants give the same bits for every
// instruction set.
#pragma once

#include "expression/op.hpp"
#include "kernels/call.hpp"

namespace chaosweep {

/// The operation of each `LibraryFunction`, in order.
inline constexpr Op library_ops[] = {Op::tan,  Op::asin, Op::acos, Op::atan, Op::atan2, Op::sinh,
                                     Op::cosh, Op::tanh, Op::exp,  Op::log,  Op::pow};

void scalar_library(kernel::LibraryFunction function, const double* a, const double* b, double* out,
                    int count);
void avx_library(kernel::LibraryFunction function, const double* a, const double* b, double* out,
                 int count);
void avx512_library(kernel::LibraryFunction function, const double* a, const double* b, double* out,
                    int count);

}  // namespace chaosweep
