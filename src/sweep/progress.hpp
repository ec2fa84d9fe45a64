// The progress of a run. Another thread may read it.
#pragma once

#include <atomic>
#include <cstdint>

namespace chaosweep {

struct Progress {
  enum class Stage : std::uint8_t { starting, compiling, preparing, computing, merging };

  std::atomic<Stage> stage = Stage::starting;
  std::atomic<std::int64_t> total = 0;       ///< The points of this run or shard.
  std::atomic<std::int64_t> resumed = 0;     ///< Those of them found in journals.
  std::atomic<std::int64_t> done = 0;        ///< Those computed and saved since.
  std::atomic<std::int64_t> to_prepare = 0;  ///< Preparation tasks.
  std::atomic<std::int64_t> prepared = 0;
  std::atomic<std::int64_t> to_merge = 0;  ///< Points.
  std::atomic<std::int64_t> merged = 0;
};

}  // namespace chaosweep
