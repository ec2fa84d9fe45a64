#include "analysis/compute.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace chaosweep {
namespace {

using WallClock = std::chrono::steady_clock;
using Observer = std::function<void(std::int64_t point, const InitialCondition&)>;

/// Takes the steps that are left. The lines of a tile advance side by side, one lane each.
void finish(const Analysis& analysis, const Integrator& integrator, TileProgress& progress,
            const Observer& observe, const std::function<void()>& after_step) {
  Tile& tile = progress.tile;
  while (progress.done < progress.steps()) {
    Batch batch{{}, progress.rows(progress.done)};
    const std::vector<std::size_t> before = progress.continues(progress.done)
                                                ? progress.rows(progress.done - 1)
                                                : std::vector<std::size_t>();
    for (std::size_t line = 0; line < batch.rows.size(); ++line) {
      const std::int64_t point = tile.points[batch.rows[line]];
      InitialCondition& initial =
          batch.initial.emplace_back(analysis.problem().initial_condition(point));
      if (!before.empty() && tile.status[before[line]] == Status::ok) {
        continue_from(progress.ended[line], initial);
      }
      observe(point, initial);
    }
    analysis.compute(integrator, batch, tile);
    progress.ended = std::move(batch.initial);
    ++progress.done;
    after_step();
  }
}

/// The interval grows from 0.1 s to 10 s with the time that the tile has taken, so that a line that
/// runs for days has thousands of checkpoints and not millions.
WallClock::duration checkpoint_interval(WallClock::duration spent) {
  return std::clamp<WallClock::duration>(spent / 16, std::chrono::milliseconds(100),
                                         std::chrono::seconds(10));
}

Tile compute_in_steps(const Analysis& analysis, const Integrator& integrator,
                      std::vector<std::int64_t> points, const Checkpoints* checkpoints) {
  TileProgress progress(analysis, std::move(points));
  if (checkpoints != nullptr) {
    progress.restore(checkpoints->saved);
  }
  const WallClock::time_point began = WallClock::now();
  WallClock::time_point saved_at = began;
  std::int64_t saved = progress.done;
  const auto save = [&] {
    if (checkpoints != nullptr && saved < progress.done) {
      checkpoints->save(progress.checkpoint_from(saved),
                        progress.rows_before(progress.done) - progress.rows_before(saved),
                        WallClock::now() - saved_at);
      saved = progress.done;
      saved_at = WallClock::now();
    }
  };
  try {
    finish(
        analysis, integrator, progress,
        [](std::int64_t /*point*/, const InitialCondition& /*initial*/) {},
        [&] {
          if (WallClock::now() - saved_at > checkpoint_interval(saved_at - began)) {
            save();
          }
        });
  } catch (const Cancelled&) {
    save();
    throw;
  }
  // The tile's other analyses may still take long.
  if (saved > 0) {
    save();
  }
  return std::move(progress.tile);
}

Batch batch_of(const Problem& problem, std::span<const std::int64_t> points) {
  Batch batch{std::vector<InitialCondition>(points.size()),
              std::vector<std::size_t>(points.size())};
  std::iota(batch.rows.begin(), batch.rows.end(), 0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    problem.initial_condition(points[i], batch.initial[i]);
  }
  return batch;
}

Tile all_at_once(const Analysis& analysis, const Integrator& integrator,
                 std::vector<std::int64_t> points) {
  Tile tile(analysis.variables(), std::move(points));
  Batch batch = batch_of(analysis.problem(), tile.points);
  analysis.compute(integrator, batch, tile);
  return tile;
}

}  // namespace

Tile compute_tile(const Analysis& analysis, const Integrator& integrator,
                  std::vector<std::int64_t> points, const Checkpoints* checkpoints) {
  Tile tile = analysis.plan().follow == Follow::none && checkpoints == nullptr
                  ? all_at_once(analysis, integrator, std::move(points))
                  : compute_in_steps(analysis, integrator, std::move(points), checkpoints);
  for (Column& column : tile.columns) {
    column.make_canonical();
  }
  return tile;
}

Batch initial_conditions_of(const Analysis& analysis, const Integrator& integrator,
                            std::span<const std::int64_t> points) {
  Batch batch = batch_of(analysis.problem(), points);
  if (analysis.plan().follow == Follow::none) {
    return batch;
  }
  const std::int64_t length = line_length(analysis.problem().grid);
  std::map<std::int64_t, std::map<std::int64_t, std::size_t>> lines;
  for (std::size_t i = 0; i < points.size(); ++i) {
    lines[points[i] / length][points[i]] = i;
  }
  for (const auto& line : lines) {
    std::vector<std::int64_t> whole(length);
    std::iota(whole.begin(), whole.end(), line.first * length);
    TileProgress progress(analysis, std::move(whole));
    const auto observe = [&](std::int64_t point, const InitialCondition& initial) {
      if (line.second.contains(point)) {
        batch.initial[line.second.at(point)] = initial;
      }
    };
    finish(analysis, integrator, progress, observe, [] {});
  }
  return batch;
}

}  // namespace chaosweep
