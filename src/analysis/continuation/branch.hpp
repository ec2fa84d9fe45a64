// A branch of solutions, or a curve of special points, and its form in the journal.
#pragma once

#include "analysis/continuation/plane.hpp"
#include "dynamics/solutions/crossings.hpp"
#include "dynamics/solutions/search.hpp"

namespace chaosweep {

/// The values of `special_kind` and `curve_kind`.
enum class SpecialKind : std::uint8_t { none, fold, period_doubling, torus, branch_point, hopf };

/// The values of `branch_end` and `curve_end`.
enum class Ending : std::uint8_t {
  range = 1,
  known_branch,
  growing_period,
  no_convergence,
  grazing,
  unbounded,
  continuum
};

/// Their names, from the value 1 on.
std::span<const std::string_view> special_kind_names();
std::span<const std::string_view> ending_names();

Critical critical_of(SpecialKind kind);

/// What is kept of one solution.
struct BranchSample {
  int returns() const { return static_cast<int>(points.size() / scales.size()); }
  const double* point(int k) const { return &points[k % returns() * scales.size()]; }

  Place place;
  int period;  ///< In returns to the section, but at least 1; 0 for a rest point.
  int unstable;
  double time;
  Vector points;  ///< On the section.
  /// Of each state. Those of an angle that rotates are -pi and pi, and a clock or a map's angle has
  /// none.
  Vector low;
  Vector high;
  Vector turns;  ///< Of each angle.
  Scales scales;
  Path path;
};

/// Nothing if an orbit fails. Its first section point is the one nearest to that of `before`.
std::optional<BranchSample> sample_of(Shooting& shooting, const Plane& plane, const Solved& solved,
                                      const Scales& scales, const BranchSample* before = nullptr);

/// A solution from which a branch or a curve may be followed.
struct Start {
  SpecialKind kind;  ///< `none` for a seed.
  int line;
  Solution solution;
  BranchSample sample;
  Vector tangent = {};  ///< Of the branch on which a special point lies.
  int place = 0;        ///< Of its sample on that branch.
};

struct Branch {
  int line = 0;
  SpecialKind kind = SpecialKind::none;  ///< That of a curve.
  std::vector<BranchSample> samples = {};
  std::array<Ending, 2> ends = {};
  std::vector<Start> specials = {};
  std::vector<Start> seeds = {};  ///< On the branches from which this one splits off.
};

void write_starts(Bytes& out, const std::vector<Start>& starts);
std::vector<Start> read_starts(ByteReader& in, const Problem& problem);
void write_branch(Bytes& out, const Branch& branch);
Branch read_branch(ByteReader& in, const Problem& problem);

}  // namespace chaosweep
