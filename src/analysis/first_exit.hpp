// The time at which each orbit first meets one of its system's exit conditions.
#pragma once

#include "analysis/analysis.hpp"

namespace chaosweep {

/// Its first variable is the time, infinite if the duration ends first; a second one, if there is
/// one, is the number of the exit.
class FirstExit : public Analysis {
 public:
  void compute(const Solver& solver, Batch& batch, Tile& tile) const override;
  double span(const Start& start) const override { return duration_.in_time(start); }
  Recording recording(const Start& start) const override {
    return Recording::of(duration_.amount.at(start.parameters.data()), duration_.in_periods);
  }
  bool agree(const Tile& a, const Tile& b, std::size_t row) const override;

 protected:
  explicit FirstExit(const AnalysisInput& input);

  /// Sets the system, with these conditions as its exits.
  void watch(System watched, std::vector<Comparison> conditions);

 private:
  Duration duration_;
  std::vector<Comparison> conditions_;
  Formula margins_;
};

}  // namespace chaosweep
