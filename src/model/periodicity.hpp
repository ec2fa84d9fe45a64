// Whether equations repeat in an angle or in time, as their model claims.
#pragma once

#include "model/grid.hpp"
#include "model/model.hpp"

namespace chaosweep {

class Periodicity {
 public:
  Periodicity(const Model& model, const Grid& grid);
  /// For one function of the wrapped states, in place of the equations.
  Periodicity(const Model& model, const Grid& grid, Expr function);

  /// The first equation or event that changes when `leaf` grows by `shift`, somewhere on the grid,
  /// as a message calls it; or "". A value that is given to an angle may change by whole turns.
  ///
  /// The leaf must reach them through periodic functions only, which rules out a pulse that no
  /// trial would meet; then they are compared at seeded random states.
  std::string first_not_repeating(Expr leaf, Expr shift) const;

 private:
  void add(Expr function, bool is_angle, const std::string& name);
  void find_readers();
  /// The first of some nodes that changes.
  Expr first_changing(const std::vector<Expr>& nodes, Expr leaf, Expr shift) const;
  std::string owner_of(Expr node) const;

  const Model& model_;
  const Grid& grid_;
  std::vector<std::int64_t> points_;
  std::vector<Expr> functions_;
  std::vector<std::string> names_;
  std::map<Expr, std::vector<Expr>> readers_;  ///< The nodes that have each as an operand.
};

/// A function of an orbit, and whether it repeats with the drive.
struct Observed {
  Expr value;  ///< It counts the turns of only those angles in which it does not repeat.
  bool repeats_in_time;
};

/// `unwrapped` counts the turns of all its angles.
Observed observed(const Model& model, const Grid& grid, Expr unwrapped);

}  // namespace chaosweep
