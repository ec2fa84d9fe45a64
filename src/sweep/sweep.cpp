#include "sweep/sweep.hpp"

#include <mutex>

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "analysis/compute.hpp"
#include "job/tiling.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {

Sweep::Sweep(Job& job, const Engine& engine, Monitor& monitor) : job_(job), monitor_(monitor) {
  for (const Job::Part& part : job.parts) {
    flows_.push_back(Engine::build(*part.analysis->system, job.settings));
  }
  Engine shared = engine;
  std::once_flag warned;
  shared.warn = [&](const std::string& warning) { std::call_once(warned, engine.warn, warning); };
  parallel_for(flows_.size(), [&](std::size_t i) {
    shared.compile(*flows_[i], orbits_in_flight(*job.parts[i].analysis, job.layout.tile_size));
  });
}

Bytes Sweep::prepare(std::size_t part, std::optional<Bytes> stored,
                     std::span<const std::int64_t> points) {
  Analysis& analysis = *job_.parts[part].analysis;
  Bytes prepared =
      stored ? std::move(*stored) : analysis.prepare(solver(part), parallel_for, points);
  analysis.adopt(prepared);
  return prepared;
}

TileRecord Sweep::compute(const std::vector<std::int64_t>& points) const {
  std::vector<Tile> tiles;
  for (std::size_t part = 0; part < flows_.size(); ++part) {
    tiles.push_back(compute_tile(*job_.parts[part].analysis, solver(part), points));
  }
  return {std::move(tiles), job_.theory->compute(points)};
}

bool Sweep::run(const Source& next, const Sink& sink) const {
  struct Done {
    std::int64_t tile = -1;
    Bytes payload = {};
    std::chrono::nanoseconds cost = {};
  };
  std::atomic<bool> stopped = false;
  const auto take = [&](tbb::flow_control& control) {
    const std::optional<std::int64_t> tile = stopped ? std::nullopt : next();
    stopped = stopped || (tile && monitor_.stop);
    if (!tile || stopped) {
      control.stop();
    }
    return tile.value_or(0);
  };
  const auto work = [&](std::int64_t tile) {
    const auto began = std::chrono::steady_clock::now();
    try {
      Bytes payload = compute(job_.layout.points_of(tile)).encode();
      return Done{tile, std::move(payload), std::chrono::steady_clock::now() - began};
    } catch (const Cancelled&) {
      stopped = true;
      return Done();
    }
  };
  const auto keep = [&](const Done& done) {
    if (done.tile >= 0) {
      sink(done.tile, done.payload, done.cost);
    }
  };
  tbb::parallel_pipeline(
      2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
      tbb::make_filter<void, std::int64_t>(tbb::filter_mode::serial_in_order, take) &
          tbb::make_filter<std::int64_t, Done>(tbb::filter_mode::parallel, work) &
          tbb::make_filter<Done, void>(tbb::filter_mode::serial_out_of_order, keep));
  return !stopped;
}

}  // namespace chaosweep
