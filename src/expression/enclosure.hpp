// Interval arithmetic as a rewrite of the graph, so that a kernel can bound a function over a step.
#pragma once

#include <map>

#include "expression/graph.hpp"

namespace chaosweep {

/// Expressions for the least and the greatest value, up to rounding. They may be infinite.
struct Enclosure {
  /// The least absolute value.
  Expr nearest() const;
  Expr farthest() const;

  Expr low;
  Expr high;
};

/// The enclosure of every node under the roots, given those of the leaves that vary.
std::map<Expr, Enclosure> enclose(std::span<const Expr> roots,
                                  const std::function<Enclosure(Expr)>& of_leaf);

}  // namespace chaosweep
