// The attractors of a basin map, for its legend and for matching them with those of the next view.
#pragma once

#include "analysis/variable.hpp"

namespace chaosweep::explorer {

struct Attractors {
  /// For each: kind, period, exponent, windings and some points, from the first slice that has it.
  Value list;
  /// While this stays the same, so does each point's label.
  std::vector<double> numbering;
};

/// `tables` are those of the analysis's Finisher.
Attractors read_attractors(const Model& model, const std::vector<Table>& tables);

}  // namespace chaosweep::explorer
