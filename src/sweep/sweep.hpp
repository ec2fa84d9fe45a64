// Computes a job's tiles on all threads, and hands each to a sink as soon as it is done.
#pragma once

#include <chrono>

#include "analysis/checkpoints.hpp"
#include "analysis/compute.hpp"
#include "backends/engine.hpp"
#include "sweep/tile_record.hpp"

namespace chaosweep {

/// Whether an analysis uses `follow`. Tiles are then whole lines, and a run saves checkpoints.
bool follows_lines(const CheckedJob& job);

class Sweep {
 public:
  /// The next tile to compute, if any. Never called from two threads at once, nor is the sink.
  using Source = std::function<std::optional<std::int64_t>()>;
  using Sink =
      std::function<void(std::int64_t tile, const Bytes& payload, std::chrono::nanoseconds cost)>;
  /// A tile's checkpoints, for each of the job's analyses. Called from any thread.
  using CheckpointsOf = std::function<std::vector<Checkpoints>(std::int64_t tile)>;

  /// Compiles the job's kernels.
  Sweep(CheckedJob& job, const Engine& engine, Monitor& monitor);

  Integrator integrator(std::size_t index) const;

  /// How many tiles of this size should be computed at once: one for each thread, and those that
  /// fill a GPU.
  std::size_t tiles_in_flight(std::int64_t tile_size) const;

  /// The chain that holds an analysis.
  Chain chain_of(std::size_t index, std::span<const Checkpoints> checkpoints = {}) const;

  /// Does all the preparation of an analysis, with no journal. If `points` is given, only those
  /// points may be computed afterwards.
  void prepare(std::size_t index, std::span<const std::int64_t> points = {});

  /// Like `run`, for the preparation tasks of an analysis.
  bool run_preparation_tasks(std::size_t index, const Source& next, const Sink& sink) const;

  TileRecord compute(const std::vector<std::int64_t>& points,
                     std::span<const Checkpoints> checkpoints = {}) const;

  /// Returns false if the monitor stopped it. The tiles finished by then have reached the sink.
  bool run(const Source& next, const Sink& sink, const CheckpointsOf& checkpoints_of = {}) const;

 private:
  /// The places of the analyses of that chain, in its order.
  std::vector<std::size_t> chained_with(std::size_t index) const;
  bool pipe(const Source& next, const std::function<Bytes(std::int64_t)>& make,
            const Sink& sink) const;

  CheckedJob& job_;
  Monitor& monitor_;
  std::vector<std::size_t> owners_;  ///< The analysis of each flow.
  std::vector<std::unique_ptr<Flow>> flows_;
};

}  // namespace chaosweep
