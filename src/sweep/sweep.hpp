// Computes a job's tiles on all threads, and hands each to a sink as soon as it is done.
#pragma once

#include <chrono>

#include "flow/engine.hpp"
#include "sweep/tile_record.hpp"

namespace chaosweep {

class Sweep {
 public:
  /// The next tile to compute, if any. Never called from two threads at once, nor is the sink.
  using Source = std::function<std::optional<std::int64_t>()>;
  using Sink =
      std::function<void(std::int64_t tile, const Bytes& payload, std::chrono::nanoseconds cost)>;

  /// Compiles the job's kernels.
  Sweep(Job& job, const Engine& engine, Monitor& monitor);

  Solver solver(std::size_t part) const { return {*flows_[part], monitor_}; }

  /// Gives an analysis what its tiles share: `stored` if there is that, or else what it returns.
  Bytes prepare(std::size_t part, std::optional<Bytes> stored = {},
                std::span<const std::int64_t> points = {});

  TileRecord compute(const std::vector<std::int64_t>& points) const;

  /// Returns false if the monitor stopped it. The tiles finished by then have reached the sink.
  bool run(const Source& next, const Sink& sink) const;

 private:
  Job& job_;
  Monitor& monitor_;
  std::vector<std::unique_ptr<Flow>> flows_;
};

}  // namespace chaosweep
