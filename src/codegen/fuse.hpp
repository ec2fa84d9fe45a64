// The generator's first pass. It gathers constant factors and chooses the fused multiply-adds, so
// that no compiler has a choice left that could change a bit.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

/// With `for_series`, only products with a factor that is constant over a step are fused, since
/// the others are convolutions; and a power with a varying exponent becomes an exponential.
std::vector<Expr> fuse(std::span<const Expr> roots, bool for_series);

}  // namespace chaosweep
