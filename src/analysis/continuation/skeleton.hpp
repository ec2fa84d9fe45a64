// All the branches, special points and curves of a job, and the choice of which to follow next.
//
// They are followed in rounds. A task of a round knows only the rounds before, and the results are
// taken in the order of the tasks, so nothing depends on threads or shards.
#pragma once

#include <deque>
#include <map>
#include "analysis/continuation/atlas.hpp"
#include "analysis/continuation/seeds.hpp"

namespace chaosweep {

class Skeleton {
 public:
  struct Special {
    Start start;
    int branch;
  };

  Skeleton(const Plane& plane, const StateSpace& space, int max_period, int max_branches);

  void take_seeds(std::vector<Seeds> found);
  /// Lists what is new in a branch or a curve that has been followed from a start of the present
  /// round.
  void take(Branch branch, const Start& from);
  /// Chooses the starts of the next round: branches while there are any, and then curves.
  void plan_round();

  const std::vector<Start>& round() const { return round_; }
  bool follows_curves() const { return follows_curves_; }
  const Scales& floor(int line) const { return floors_[line]; }
  const Atlas& atlas(int line) const { return atlases_[line]; }
  const Atlas& curve_atlas(SpecialKind kind) const { return curve_atlases_.at(kind); }

  /// These two include those on lines along the second axis.
  const std::deque<Branch>& branches() const { return branches_; }
  const std::vector<Special>& specials() const { return specials_; }
  const std::deque<Branch>& curves() const { return curves_; }
  /// The starts that `max_branches` has left out.
  std::int64_t left_out() const { return left_out_; }
  bool has_continuum() const { return not_isolated_ > 2; }

 private:
  /// Cuts off what lies on the atlas. Returns false if nothing is left.
  static bool trim(Branch& branch, const Atlas& atlas);
  void list_special(Start special);
  int period_from(const Start& start) const;
  bool is_known(const Start& start) const;
  bool has_room(const Start& start) const;
  bool joins_round(const Start& start) const;
  /// The special points that a symmetry puts at the same parameters, this one included.
  std::vector<const Start*> twins_of(const Start& special) const;

  const Plane& plane_;
  int max_period_;
  int max_branches_;
  std::vector<Scales> floors_;
  std::vector<Atlas> atlases_;
  std::map<SpecialKind, Atlas> curve_atlases_;
  std::vector<Start> pending_;
  std::vector<Start> round_;
  std::deque<Branch> branches_;
  std::deque<Branch> curves_;
  std::vector<Special> specials_;
  std::array<int, 2> listed_ = {};  ///< Branches along each axis.
  bool follows_curves_ = false;
  std::int64_t left_out_ = 0;
  std::int64_t not_isolated_ = 0;
};

}  // namespace chaosweep
