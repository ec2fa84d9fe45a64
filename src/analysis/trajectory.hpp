// [trajectory]: states, observables and bodies at evenly spaced times.
#pragma once

#include "analysis/analysis.hpp"

namespace chaosweep {

class Trajectory final : public Analysis {
 public:
  explicit Trajectory(const AnalysisInput& input);

  /// Records the orbits of another analysis's system, with their twins if they have them.
  Trajectory(const Analysis& source, const Recording& recording);

  void compute(const Solver& solver, Batch& batch, Tile& tile) const override;
  double span(const Start& start) const override;
  Recording recording(const Start& /*start*/) const override {
    return {duration_, in_periods_, samples_};
  }
  bool agree(const Tile& a, const Tile& b, std::size_t row) const override;
  Verdict judge(const Tile& stored, std::span<const Tile> references,
                std::size_t row) const override;

 private:
  void declare();
  void declare_bodies(const std::string& prefix, const std::function<Expr(Expr)>& own,
                      std::vector<Expr>& outputs);
  /// The number of leading samples in which two computations agree.
  std::int64_t horizon(const Tile& a, const Tile& b, std::size_t row) const;

  double duration_ = 0;
  bool in_periods_ = false;
  std::int64_t samples_ = 0;
  Formula outputs_;  ///< One sample of each variable in turn.
};

inline constexpr std::int64_t max_samples = 10'000'000;

}  // namespace chaosweep
