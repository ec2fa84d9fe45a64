#include "sweep/sweep.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "analysis/compute.hpp"
#include "job/tiling.hpp"
#include "sweep/kernels.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {

bool follows_lines(const Job& job) {
  return std::ranges::any_of(
      job.parts, [](const Job::Part& part) { return part.analysis->follow != Follow::none; });
}

Sweep::Sweep(Job& job, const Engine& engine, Monitor& monitor) : job_(job), monitor_(monitor) {
  const std::vector<LoweredSystem> lowered = lower_systems(job);
  flows_.resize(lowered.size());
  Engine shared = engine;
  std::once_flag warned;
  shared.warn = [&](const std::string& warning) { std::call_once(warned, engine.warn, warning); };
  parallel_for(flows_.size(), [&](std::size_t i) {
    flows_[i] =
        shared.compile(lowered[i], orbits_in_flight(*job.parts[i].analysis, job.layout.tile_size));
  });
}

Bytes Sweep::prepare(std::size_t part, std::optional<Bytes> stored,
                     std::span<const std::int64_t> points) {
  Analysis& analysis = *job_.parts[part].analysis;
  if (!stored) {
    std::set<std::int64_t> needed;
    for (const std::int64_t point : points) {
      needed.insert(analysis.piece_for(point));
    }
    std::vector<Bytes> pieces(analysis.pieces());
    parallel_for(pieces.size(), [&](std::size_t i) {
      const auto piece = static_cast<std::int64_t>(i);
      pieces[i] = analysis.prepare(solver(part), piece, points.empty() || needed.contains(piece));
    });
    stored.emplace();
    for (const Bytes& piece : pieces) {
      put_bytes(*stored, piece);
    }
  }
  analysis.adopt(*stored);
  return std::move(*stored);
}

bool Sweep::prepare_pieces(std::size_t part, const Source& next, const Sink& sink) const {
  const Analysis& analysis = *job_.parts[part].analysis;
  return pipe(
      next, [&](std::int64_t piece) { return analysis.prepare(solver(part), piece, true); }, sink);
}

TileRecord Sweep::compute(const std::vector<std::int64_t>& points,
                          std::span<const Blocks> blocks) const {
  std::vector<Tile> tiles;
  for (std::size_t part = 0; part < flows_.size(); ++part) {
    tiles.push_back(compute_tile(*job_.parts[part].analysis, solver(part), points,
                                 blocks.empty() ? nullptr : &blocks[part]));
  }
  return {std::move(tiles), job_.theory->compute(points)};
}

bool Sweep::run(const Source& next, const Sink& sink, const BlocksOf& blocks_of) const {
  const auto make = [&](std::int64_t tile) {
    return compute(job_.layout.points_of(tile), blocks_of ? blocks_of(tile) : std::vector<Blocks>())
        .encode();
  };
  return pipe(next, make, sink);
}

bool Sweep::pipe(const Source& next, const std::function<Bytes(std::int64_t)>& make,
                 const Sink& sink) const {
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
      Bytes payload = make(tile);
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
