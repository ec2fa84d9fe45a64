// Tells whether a solution lies on a branch that is known. Solutions are compared by what does not
// depend on their nodes or their phase: the parameters, the time of a turn, the range of each
// state, and the section points in their cyclic order.
#pragma once

#include "analysis/continuation/branch.hpp"

namespace chaosweep {

class Atlas {
 public:
  /// The branches spread along this axis.
  Atlas(const Plane& plane, const StateSpace& space, int axis);

  /// Branches cannot merge, so one can run into another only through a loose end of that.
  enum class Match : std::uint8_t { none, chord, loose_end };

  /// Adds the chord between two neighbouring samples, which must stay in their places.
  void add(const BranchSample& a, const BranchSample& b, Match match = Match::chord);
  void add(const Branch& branch);
  /// Whether the sample lies on a chord. If `before` is given, the chord must also be parallel to
  /// the one from there.
  Match match(const BranchSample& sample, const BranchSample* before = nullptr) const;
  bool has(const BranchSample& sample) const { return match(sample) != Match::none; }
  /// Whether a stable chord has a cycle of this period there, and through this point if it is not
  /// empty.
  bool has_stable(const Place& place, int period, const Vector& point) const;

  double distance(const BranchSample& a, const BranchSample& b) const;

 private:
  struct Chord {
    const BranchSample* a;
    const BranchSample* b;
    double length;
    Match match;
  };

  /// From a to b, in units of the scales of `unit`.
  Vector gap(const BranchSample& a, const BranchSample& b, const BranchSample& unit,
             bool with_points) const;
  bool lies_on(const Chord& chord, const BranchSample& sample, const BranchSample* before) const;
  int cell_of(const Place& place) const;

  const Plane& plane_;
  const StateSpace& space_;
  int axis_;
  std::vector<std::vector<Chord>> cells_;
};

/// The largest distance between its section points that lie so many returns apart.
double repetition_gap(const StateSpace& space, const BranchSample& sample, int returns);
/// Whether a sample is a shorter cycle, repeated.
bool is_repetition(const StateSpace& space, const BranchSample& sample);

}  // namespace chaosweep
