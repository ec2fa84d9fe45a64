#include "inspect/estimate.hpp"

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <set>
#include <thread>

#include <sys/resource.h>

#include "job/tiling.hpp"

namespace chaosweep {
namespace {

constexpr double trial_seconds = 0.02;
constexpr std::int64_t trial_orbits = 96;
constexpr std::int64_t usual_lanes = 32;
/// In seconds, for trials of a job's real work.
constexpr double longest_trial = 1.5;
constexpr double longest_preparation = 10;
constexpr std::size_t tried_tasks = 3;
constexpr std::int64_t sampled_points = 20'000;

/// Integrates growing fractions of the orbits' span until one takes `trial_seconds`, and
/// extrapolates to the whole span.
double seconds_for(const Analysis& analysis, const Integrator& integrator, const Batch& batch) {
  // One orbit that stalls must not hold up the estimate.
  const Limits limits(HUGE_VAL,
                      std::min<std::int64_t>(integrator.flow.settings().max_steps, 200'000));
  double seconds = 0;
  double fraction = 0x1p-60;
  for (; fraction <= 1 && seconds < trial_seconds; fraction *= 4) {
    const std::int64_t before = integrator.monitor.nanoseconds;
    Orbits orbits;
    for (std::size_t i = 0; i < batch.initial.size(); ++i) {
      integrator.flow.launch(orbits, batch.initial[i], limits, i);
      orbits.plan(i, one_sample({fraction * analysis.span(batch.initial[i])}));
    }
    integrator.run(orbits);
    seconds = static_cast<double>(integrator.monitor.nanoseconds - before) * 1e-9;
  }
  return seconds / (fraction / 4);
}

/// From orbits of full length that are integrated plainly. It suits jobs too slow for a real trial.
void add_plain_cost(const CheckedJob& job, const Sweep& sweep, Cost& cost) {
  for (std::size_t index = 0; index < job.analyses.size(); ++index) {
    const Analysis& analysis = *job.analyses[index];
    Batch batch;
    const std::int64_t orbits =
        std::min(orbits_in_flight(analysis, job.layout.tile_size), trial_orbits);
    for (const std::int64_t point : job.problem->grid.sample(orbits, 1)) {
      analysis.set_up(batch.initial.emplace_back(job.problem->initial_condition(point)));
    }
    const auto count = std::ssize(batch.initial);
    const double each =
        seconds_for(analysis, sweep.integrator(index), batch) / static_cast<double>(count);
    cost.point_seconds += each;
    cost.orbit_seconds +=
        each *
        static_cast<double>(!job.settings.method.in_kernel() ? 1 : std::min(count, usual_lanes));
  }
}

struct Trial {
  double seconds;       ///< Of CPU time.
  double idle_seconds;  ///< The part of them that went to empty lanes.
  bool finished;
};

/// Does some of a job's real work, and stops it after a time.
Trial try_for(Monitor& monitor, double limit, const std::function<void()>& work) {
  const std::array<std::int64_t, 3> before{monitor.nanoseconds, monitor.lane_steps,
                                           monitor.useful_steps};
  const std::clock_t began = std::clock();
  bool expired = false;
  bool finished = true;
  {
    const std::jthread timer([&](const std::stop_token& done) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, done, std::chrono::duration<double>(limit),
                                             [] { return false; });
      expired = !done.stop_requested() && !monitor.stop.exchange(true);
    });
    try {
      work();
    } catch (const Cancelled&) {
      finished = false;
    }
  }
  if (expired) {
    monitor.stop = false;
  } else if (!finished) {
    throw Cancelled();
  }
  const double used =
      static_cast<double>(monitor.useful_steps - before[2]) /
      static_cast<double>(std::max<std::int64_t>(monitor.lane_steps - before[1], 1));
  return {static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC,
          static_cast<double>(monitor.nanoseconds - before[0]) * 1e-9 * (1 - used), finished};
}

/// Does a few tasks of each preparation, and keeps the points that they serve. Returns false if
/// that takes too long.
bool try_preparations(const CheckedJob& job, Sweep& sweep, std::vector<std::int64_t>& points,
                      Cost& cost) {
  for (std::size_t index = 0; index < job.analyses.size(); ++index) {
    const Preparation* preparation = job.analyses[index]->preparation();
    if (preparation == nullptr) {
      continue;
    }
    if (!preparation->serves_tiles()) {
      // Nothing foretells how many branches there are, so this is a lower bound if it is cut short.
      cost.preparation_seconds +=
          try_for(sweep.integrator(index).monitor, longest_preparation, [&] {
            sweep.prepare(index);
          }).seconds;
      continue;
    }
    std::set<std::int64_t> tasks;
    for (std::size_t i = 0; i < tried_tasks; ++i) {
      tasks.insert(preparation->task_for(points[(2 * i + 1) * points.size() / (2 * tried_tasks)]));
    }
    std::erase_if(
        points, [&](std::int64_t point) { return !tasks.contains(preparation->task_for(point)); });
    const Trial trial = try_for(sweep.integrator(index).monitor, longest_preparation,
                                [&] { sweep.prepare(index, points); });
    cost.preparation_seconds += trial.seconds * static_cast<double>(preparation->tasks()) /
                                static_cast<double>(tasks.size());
    if (!trial.finished) {
      return false;
    }
  }
  return true;
}

/// Follows the lines of a tile for a while, and counts the rows that their checkpoints hold.
void try_lines(const CheckedJob& job, const Sweep& sweep, Cost& cost) {
  const std::vector<std::int64_t> points = job.layout.points_of(job.layout.tiles() / 2);
  std::int64_t rows = 0;
  const std::vector<Checkpoints> checkpoints(
      job.analyses.size(), {.saved = {},
                            .save = [&](const Bytes& /*checkpoint*/, std::int64_t more,
                                        std::chrono::nanoseconds /*cost*/) { rows += more; }});
  const Trial trial = try_for(sweep.integrator(0).monitor, longest_trial,
                              [&] { sweep.compute(points, checkpoints); });
  const double done = trial.finished
                          ? static_cast<double>(points.size())
                          : static_cast<double>(rows) / static_cast<double>(job.analyses.size());
  cost.point_seconds = done > 0 ? trial.seconds / done : cost.point_seconds;
}

/// Computes ever more of these points, up to a tile's worth. Returns how many it took last.
std::size_t try_points(const CheckedJob& job, const Sweep& sweep,
                       const std::vector<std::int64_t>& points, Cost& cost) {
  const std::size_t most = std::min<std::size_t>(points.size(), job.layout.tile_size);
  for (std::size_t count = std::min<std::size_t>(most, trial_orbits);;
       count = std::min(most, 8 * count)) {
    std::vector<std::int64_t> some;
    for (std::size_t i = 0; i < count; ++i) {
      some.push_back(points[i * points.size() / count]);
    }
    const Trial trial =
        try_for(sweep.integrator(0).monitor, longest_trial, [&] { sweep.compute(some); });
    // A whole tile fills its lanes better.
    const double seconds =
        trial.seconds - trial.idle_seconds * (1 - static_cast<double>(count) /
                                                      static_cast<double>(job.layout.tile_size));
    const double each = seconds / static_cast<double>(count);
    cost.point_seconds = trial.finished ? each : std::max(each, cost.point_seconds);
    if (count == most || trial.seconds > longest_trial / 8) {
      return count;
    }
  }
}

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace

Cost estimate_cost(const CheckedJob& job, Sweep& sweep, int threads) {
  const auto point_bytes = static_cast<double>(job.layout.point_bytes());
  Cost cost{0, 0, 0, 0, point_bytes * static_cast<double>(job.layout.points())};
  add_plain_cost(job, sweep, cost);
  const double base_bytes = peak_bytes();
  double tried = 1;
  std::vector<std::int64_t> points = job.problem->grid.sample(sampled_points, 1);
  if (cost.orbit_seconds < longest_trial && try_preparations(job, sweep, points, cost)) {
    if (!follows_lines(job)) {
      tried = static_cast<double>(try_points(job, sweep, points, cost));
    } else if (std::ranges::none_of(job.analyses, [](const NamedAnalysis& each) {
                 return each->preparation() != nullptr && each->preparation()->serves_tiles();
               })) {
      try_lines(job, sweep, cost);
    }
  }
  // Each busy thread holds a tile's orbits as the trial did, its results, and their encoded record.
  const auto tile = static_cast<double>(job.layout.tile_size);
  const double working = (peak_bytes() - base_bytes) * (tried > trial_orbits ? tile / tried : 1);
  cost.memory_bytes =
      base_bytes + static_cast<double>(std::min<std::int64_t>(threads, job.layout.tiles())) *
                       std::max(working + tile * point_bytes, 3 * tile * point_bytes);
  return cost;
}

}  // namespace chaosweep
