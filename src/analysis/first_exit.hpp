// What [escape] and [divergence] share: the time at which an orbit first meets a condition.
#pragma once

#include "analysis/analysis.hpp"
#include "dynamics/settling.hpp"

namespace chaosweep {

class FirstExit : public Analysis {
 public:
  void compute(const Integrator& integrator, Batch& batch, Tile& tile) const final;
  double span(const InitialCondition& initial) const final { return duration_.time(initial); }
  Recording recording(const InitialCondition& initial) const final {
    return recording_of(duration_.at(initial));
  }

 protected:
  struct Exit {
    double time;    ///< Infinite if the duration ended first, and negative if time runs backwards.
    int condition;  ///< Its number; -1 if the duration ended first, or `unbounded_exit`.
  };
  /// The orbit met no condition before it turned out to be unbounded. Its time is when it did.
  static constexpr int unbounded_exit = -2;

  /// Adds the conditions to the plan's system as its exits.
  FirstExit(const Problem& problem, Plan plan, std::vector<Comparison> conditions,
            SweptDuration duration);

  virtual void store(Exit exit, Tile& tile, std::size_t row) const = 0;

 private:
  std::vector<Comparison> conditions_;
  Formula margins_;
  SweptDuration duration_;
  Settling settling_;
};

}  // namespace chaosweep
