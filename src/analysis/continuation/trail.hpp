// The samples of a branch or a curve that is being followed, and the tests that end it.
#pragma once

#include <deque>
#include "analysis/continuation/atlas.hpp"
#include "analysis/continuation/corrector.hpp"

namespace chaosweep {

/// The lengths of steps, in which the range of a parameter counts 2, and the size of a state 1. The
/// odd digits keep a step from landing on a round value, where a bifurcation is likely.
inline constexpr double first_step = 0.00437;
inline constexpr double longest_step_along = 0.0473;
inline constexpr double shortest_step = 1e-8;
/// A step this short may turn a corner, as a model with jumps or kinks has them.
inline constexpr double corner_step = 1e-6;
inline constexpr double step_cut = 0.43;
/// The cosine of the most that a step may turn.
inline constexpr double least_cosine = 0.96;

/// So many chords in a row on a known branch mean that the two are one.
inline constexpr int meeting_chords = 3;

/// The next step, after one that has turned by an angle with this cosine.
double step_after(double step, double cosine);

class Trail {
 public:
  /// `known` holds the other branches. `axis` is that of the atlas.
  Trail(Corrector& corrector, const Atlas& known, int axis);

  /// Begins one half of the branch.
  void begin(BranchSample first);
  /// The samples of the present half.
  std::vector<BranchSample> half() const {
    return {samples_.begin() + first_, samples_.begin() + end_};
  }
  int size() const { return static_cast<int>(end_ - first_); }
  const BranchSample& last() const { return samples_.back(); }

  /// Returns false if the sample cannot be computed.
  bool add(const Solved& solved, std::optional<int> unstable = {});
  /// Why the half ends at its last sample, if it does.
  std::optional<Ending> ending();

  /// Whether a step has gained or lost an impact, or has taken a rest point through a wall.
  bool grazes(const Solved& from, const Solved& to, double step);
  /// Why a half ends whose steps have become too short.
  Ending failure(const Solution& last) const;

  /// If a step has taken a cycle to a rest point or to a cycle of half its period, or through one:
  /// a guess of that.
  std::optional<Solution> collapse(const Solution& from, const Solution& to, double step) const;

 private:
  /// All along a curve of folds or of branch points a multiplier is 1.
  bool is_branch() const { return corrector_.free_parameters() == 1; }
  /// The relative growth of the period in the last step, if the orbit lingers and the parameters
  /// move less than `slope` times as fast. Else 0.
  double period_growth(double slope) const;

  Corrector& corrector_;
  const Atlas& known_;
  Atlas own_;
  std::deque<BranchSample> samples_;
  std::ptrdiff_t first_ = 0;
  std::ptrdiff_t end_ = 0;
  int on_known_ = 0;
  int on_own_ = 0;
  int grazed_at_ = -1;     ///< The size of the half when a step last grazed.
  int reset_changes_ = 0;  ///< The corrector's, at the last sample.
  int on_continuum_ = 0;
  double least_speed_ = HUGE_VAL;
  bool nearly_neutral_ = false;
};

/// Joins two halves that begin with the same sample.
void join_halves(Branch& backward, Branch forward);

}  // namespace chaosweep
