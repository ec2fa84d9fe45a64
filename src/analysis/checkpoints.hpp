// A tile may take hours, under `follow` or with several slow analyses, so it is computed in steps,
// and checkpoints save runs of them. Where a checkpoint ends depends on the wall clock, and does
// not affect results.
#pragma once

#include <chrono>

#include "analysis/analysis.hpp"

namespace chaosweep {

/// The checkpoints of one analysis of one tile.
struct Checkpoints {
  /// In any order. Those of different processes may overlap.
  std::vector<Bytes> saved;
  /// Saves a checkpoint that adds this many rows.
  std::function<void(const Bytes& checkpoint, std::int64_t rows, std::chrono::nanoseconds cost)>
      save;
};

/// The number of rows that the checkpoints cover, up to the first gap.
std::int64_t rows_in(std::span<const Bytes> checkpoints);

/// A tile in progress. Under `follow` a step is one point of each line, and otherwise a batch of
/// neighbouring rows.
class TileProgress {
 public:
  TileProgress(const Analysis& analysis, std::vector<std::int64_t> points);

  std::int64_t steps() const;
  std::vector<std::size_t> rows(std::int64_t step) const;
  std::int64_t rows_before(std::int64_t step) const;
  /// Whether the step's orbits start where those of the one before ended.
  bool continues(std::int64_t step) const { return run_length_ > 0 && step % run_length_ != 0; }

  /// The steps from `first` up to `done`, with all that it takes to go on from there.
  Bytes checkpoint_from(std::int64_t first);
  /// Loads the steps that the checkpoints hold, up to the first gap.
  void restore(std::span<const Bytes> checkpoints);

  Tile tile;
  std::int64_t done = 0;                ///< Steps.
  std::vector<InitialCondition> ended;  ///< As the last step left them.

 private:
  /// Calls `use` for the bytes of each row of these steps.
  void for_each_value(std::int64_t first, std::int64_t end,
                      const std::function<void(std::span<std::byte>)>& use);

  std::size_t states_;
  std::int64_t step_rows_;
  std::int64_t run_length_ = 0;       ///< 0 if no line is followed.
  std::vector<std::int64_t> places_;  ///< In a line, for each step.
};

}  // namespace chaosweep
