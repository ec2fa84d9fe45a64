#include "sweep/sweep.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "analysis/compute.hpp"
#include "backends/cuda/cuda.hpp"
#include "job/tiling.hpp"
#include "sweep/kernels.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {

bool follows_lines(const CheckedJob& job) {
  return std::ranges::any_of(job.analyses, [](const NamedAnalysis& analysis) {
    return analysis->plan().follow != Follow::none;
  });
}

Sweep::Sweep(CheckedJob& job, const Engine& engine, Monitor& monitor)
    : job_(job), monitor_(monitor), owners_(kernel_owners(job)) {
  const std::vector<LoweredSystem> lowered = lower_systems(job);
  flows_.resize(lowered.size());
  std::vector<Engine> engines(flows_.size(), engine);
  std::once_flag warned;
  for (std::size_t i = 0; i < engines.size(); ++i) {
    engines[i].warn = [&](const std::string& warning) {
      std::call_once(warned, engine.warn, warning);
    };
    const NamedAnalysis& analysis = job.analyses[owners_[i]];
    if (orbits_in_flight(*analysis, job.layout.points()) < cuda::least_orbits) {
      engines[i].gpu.reset();
    } else if (const std::string cause = why_on_cpu(*analysis, lowered[i]);
               engine.gpu && !cause.empty()) {
      engines[i].gpu.reset();
      if (owners_[i] == i) {
        engine.warn(fmt::format("[{}] runs on the CPU: {}", analysis.name, cause));
      }
    }
  }
  parallel_for(flows_.size(), [&](std::size_t i) {
    flows_[i] = engines[i].compile(
        lowered[i], orbits_in_flight(*job.analyses[owners_[i]], job.layout.tile_size));
  });
}

Integrator Sweep::integrator(std::size_t index) const {
  const auto second = std::find(owners_.begin() + std::ssize(job_.analyses), owners_.end(), index);
  return {*flows_[index], monitor_,
          second == owners_.end() ? nullptr : flows_[second - owners_.begin()].get()};
}

std::size_t Sweep::tiles_in_flight(std::int64_t tile_size) const {
  // Each has a stack of its own while it waits for a GPU, and holds its results.
  constexpr std::int64_t most_tiles = 2048;
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  std::int64_t tiles = 0;
  for (std::size_t i = 0; i < job_.analyses.size(); ++i) {
    tiles = std::max(tiles,
                     flows_[i]->orbits_to_fill() / orbits_in_flight(*job_.analyses[i], tile_size));
  }
  return std::min({tiles, most_tiles, most_bytes / (tile_size * job_.layout.point_bytes())}) +
         static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
}

void Sweep::prepare(std::size_t index, std::span<const std::int64_t> points) {
  Preparation* preparation = job_.analyses[index]->preparation();
  if (preparation == nullptr) {
    return;
  }
  std::set<std::int64_t> needed;
  for (const std::int64_t point : points) {
    needed.insert(preparation->task_for(point));
  }
  do {
    std::vector<Bytes> tasks(preparation->tasks() - preparation->first_task());
    parallel_for(tasks.size(), [&](std::size_t i) {
      const std::int64_t task = preparation->first_task() + static_cast<std::int64_t>(i);
      tasks[i] =
          preparation->run_task(integrator(index), task, points.empty() || needed.contains(task));
    });
    Bytes results;
    for (const Bytes& task : tasks) {
      put_bytes(results, task);
    }
    preparation->adopt(results);
  } while (preparation->has_next_round());
}

bool Sweep::run_preparation_tasks(std::size_t index, const Source& next, const Sink& sink) const {
  const Preparation* preparation = job_.analyses[index]->preparation();
  return pipe(
      next, [&](std::int64_t task) { return preparation->run_task(integrator(index), task, true); },
      sink);
}

std::vector<std::size_t> Sweep::chained_with(std::size_t index) const {
  const std::vector<NamedAnalysis>& analyses = job_.analyses;
  for (std::size_t second = 0; second < analyses.size(); ++second) {
    const Plan& plan = analyses[second]->plan();
    const auto first = static_cast<std::size_t>(
        std::ranges::find(analyses, plan.continues, &NamedAnalysis::name) - analyses.begin());
    if (first < analyses.size() && analyses[first]->plan().follow == plan.follow &&
        (index == first || index == second)) {
      return {first, second};
    }
  }
  return {index};
}

Chain Sweep::chain_of(std::size_t index, std::span<const Checkpoints> checkpoints) const {
  Chain chain;
  for (const std::size_t member : chained_with(index)) {
    chain.push_back({*job_.analyses[member], integrator(member),
                     checkpoints.empty() ? nullptr : &checkpoints[member]});
  }
  return chain;
}

TileRecord Sweep::compute(const std::vector<std::int64_t>& points,
                          std::span<const Checkpoints> checkpoints) const {
  std::vector<Tile> tiles(job_.analyses.size(), Tile({}, {}));
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    if (const std::vector<std::size_t> members = chained_with(index); members[0] == index) {
      for (std::size_t stage = 0;
           Tile & tile : compute_tiles(chain_of(index, checkpoints), points)) {
        tiles[members[stage++]] = std::move(tile);
      }
    }
  }
  return {std::move(tiles), job_.theory->compute(points)};
}

bool Sweep::run(const Source& next, const Sink& sink, const CheckpointsOf& checkpoints_of) const {
  const auto make = [&](std::int64_t tile) {
    return compute(job_.layout.points_of(tile),
                   checkpoints_of ? checkpoints_of(tile) : std::vector<Checkpoints>())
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
      tiles_in_flight(job_.layout.tile_size) + tbb::this_task_arena::max_concurrency(),
      tbb::make_filter<void, std::int64_t>(tbb::filter_mode::serial_in_order, take) &
          tbb::make_filter<std::int64_t, Done>(tbb::filter_mode::parallel, work) &
          tbb::make_filter<Done, void>(tbb::filter_mode::serial_out_of_order, keep));
  return !stopped;
}

}  // namespace chaosweep
