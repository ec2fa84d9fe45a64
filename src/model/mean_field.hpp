// Sums such as Kuramoto's, of c_j sin(x_j - x_i) over many angles x_j, become
// cos(x_i) sum c_j sin(x_j) - sin(x_i) sum c_j cos(x_j). So a network needs two sinusoids for each
// angle, and not for each pair, and with equal weights all its equations share the two sums.
#pragma once

#include <vector>

#include "expression/graph.hpp"

namespace chaosweep {

/// `angles` are the states that are angles, in rising order.
std::vector<Expr> with_mean_fields(std::span<const Expr> functions, const std::vector<int>& angles);

}  // namespace chaosweep
