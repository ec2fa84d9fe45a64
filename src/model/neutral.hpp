// Neutral directions: those along which a state can be moved without changing any rate. Orbits are
// compared without them.
#pragma once

#include "model/grid.hpp"
#include "model/model.hpp"

namespace chaosweep {

struct Neutral {
  Neutral() = default;
  Neutral(const Model& model, const Grid& grid);

  bool is_clock(int state) const { return !clock_frequencies[state].empty(); }
  /// Whether a state may grow for ever on an attractor.
  bool drifts(int state) const { return reference[state] >= 0 || is_clock(state); }

  /// For each state, the one that it is measured from, or -1. States that can all be shifted
  /// together are measured from the first of them. A running total is measured from itself.
  std::vector<int> reference;
  /// For a state with a constant rate that enters only through periodic functions, their angular
  /// frequencies in that state.
  std::vector<std::vector<Expr>> clock_frequencies;
  /// The same for the time.
  std::vector<Expr> time_frequencies;
};

/// The largest frequency of which all these are small whole multiples; the first if there is none.
double fundamental(std::span<const double> frequencies);

}  // namespace chaosweep
