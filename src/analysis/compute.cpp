#include "analysis/compute.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace chaosweep {
namespace {

using Clock = std::chrono::steady_clock;
using Observer = std::function<void(std::int64_t point, const Start&)>;

/// Takes the steps that are left. The lines of a tile advance side by side, one lane each.
void finish(const Analysis& analysis, const Solver& solver, Walk& walk, const Observer& observe,
            const std::function<void()>& after_step) {
  Tile& tile = walk.tile;
  while (walk.done < walk.steps()) {
    Batch batch{{}, walk.rows(walk.done)};
    const std::vector<std::size_t> before =
        walk.continues(walk.done) ? walk.rows(walk.done - 1) : std::vector<std::size_t>();
    for (std::size_t line = 0; line < batch.rows.size(); ++line) {
      const std::int64_t point = tile.points[batch.rows[line]];
      Start& start = batch.starts.emplace_back(analysis.problem.start(point));
      if (!before.empty() && tile.status[before[line]] == Status::ok) {
        hand_over(walk.ended[line], start);
      }
      observe(point, start);
    }
    analysis.compute(solver, batch, tile);
    walk.ended = std::move(batch.starts);
    ++walk.done;
    after_step();
  }
}

/// A block is a tenth of a second's work at first. Blocks grow with the time that the tile has
/// taken, so that a line that runs for days has thousands of them and not millions.
Clock::duration block_time(Clock::duration spent) {
  return std::clamp<Clock::duration>(spent / 16, std::chrono::milliseconds(100),
                                     std::chrono::seconds(10));
}

Tile walk_in_blocks(const Analysis& analysis, const Solver& solver,
                    std::vector<std::int64_t> points, const Blocks* blocks) {
  Walk walk(analysis, std::move(points));
  if (blocks != nullptr) {
    walk.restore(blocks->saved);
  }
  const Clock::time_point began = Clock::now();
  Clock::time_point saved_at = began;
  std::int64_t saved = walk.done;
  const auto save = [&] {
    if (blocks != nullptr && saved < walk.done) {
      blocks->save(walk.block_from(saved), walk.rows_before(walk.done) - walk.rows_before(saved),
                   Clock::now() - saved_at);
      saved = walk.done;
      saved_at = Clock::now();
    }
  };
  try {
    finish(
        analysis, solver, walk, [](std::int64_t /*point*/, const Start& /*start*/) {},
        [&] {
          if (Clock::now() - saved_at > block_time(saved_at - began)) {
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
  return std::move(walk.tile);
}

Batch own_starts(const Problem& problem, std::span<const std::int64_t> points) {
  Batch batch{std::vector<Start>(points.size()), std::vector<std::size_t>(points.size())};
  std::iota(batch.rows.begin(), batch.rows.end(), 0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    problem.start(points[i], batch.starts[i]);
  }
  return batch;
}

Tile all_at_once(const Analysis& analysis, const Solver& solver, std::vector<std::int64_t> points) {
  Tile tile(analysis.variables, std::move(points));
  Batch batch = own_starts(analysis.problem, tile.points);
  analysis.compute(solver, batch, tile);
  return tile;
}

}  // namespace

Tile compute_tile(const Analysis& analysis, const Solver& solver, std::vector<std::int64_t> points,
                  const Blocks* blocks) {
  Tile tile = analysis.follow == Follow::none && blocks == nullptr
                  ? all_at_once(analysis, solver, std::move(points))
                  : walk_in_blocks(analysis, solver, std::move(points), blocks);
  for (Column& column : tile.columns) {
    column.make_canonical();
  }
  return tile;
}

Batch starts_of(const Analysis& analysis, const Solver& solver,
                std::span<const std::int64_t> points) {
  Batch batch = own_starts(analysis.problem, points);
  if (analysis.follow == Follow::none) {
    return batch;
  }
  const std::int64_t length = line_length(analysis.problem.grid);
  std::map<std::int64_t, std::map<std::int64_t, std::size_t>> lines;
  for (std::size_t i = 0; i < points.size(); ++i) {
    lines[points[i] / length][points[i]] = i;
  }
  for (const auto& line : lines) {
    std::vector<std::int64_t> whole(length);
    std::iota(whole.begin(), whole.end(), line.first * length);
    Walk walk(analysis, std::move(whole));
    const auto observe = [&](std::int64_t point, const Start& start) {
      if (line.second.contains(point)) {
        batch.starts[line.second.at(point)] = start;
      }
    };
    finish(analysis, solver, walk, observe, [] {});
  }
  return batch;
}

}  // namespace chaosweep
