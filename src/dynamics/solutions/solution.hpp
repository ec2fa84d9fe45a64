// A rest point, or a periodic orbit in the form that multiple shooting gives it.
#pragma once

#include <cstdint>
#include <vector>
#include "model/problem.hpp"

namespace chaosweep {

using Vector = std::vector<double>;

/// A periodic orbit is a ring of nodes, each of which the flow takes to the next.
struct Solution {
  enum class Kind : std::uint8_t {
    rest,      ///< Of an undriven flow. It has one node.
    driven,    ///< Its nodes lie at fixed phases of the drive. Those of a map are its iterates.
    undriven,  ///< The time from each node to the next is unknown too.
  };

  int states() const { return static_cast<int>(initial.state.size()); }
  /// The values of one node.
  int width() const { return states() + (kind == Kind::undriven ? 1 : 0); }
  int nodes() const { return static_cast<int>(values.size()) / width(); }
  /// Node `nodes()` is node 0 again.
  const double* node(int k) const { return &values[k % nodes() * width()]; }

  /// From node k to the next.
  Duration length(int k) const;
  /// Of the whole orbit; 0 for a rest point.
  double time() const;
  /// The initial condition of the orbit from node k. It reuses the memory of `start`.
  void start_at(int k, InitialCondition& start) const;

  Kind kind = Kind::rest;
  /// Gives the parameters and the clock. Its state is the job's, which fixes any conserved totals.
  InitialCondition initial;
  /// For each node its state, and if it is undriven the logarithm of the time since the node
  /// before.
  Vector values = {};
  /// If it is driven: its length and the rising times of its nodes, in periods of the drive.
  int periods = 0;
  Vector phases = {};
  /// About the steps of one turn. A neighbour that needs many times as many is given up.
  double steps = 1e5;
};

/// `values` plus a multiple of the first entries of `change`.
void add_multiple(Vector& values, double multiple, const Vector& change);

/// The same orbit, taken twice.
Solution doubled(Solution solution);
/// Its first half, closed.
Solution halved(const Solution& solution);

}  // namespace chaosweep
