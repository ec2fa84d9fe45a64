#include "analysis/compute.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace chaosweep {
namespace {

using Observer = std::function<void(std::int64_t point, const Start&)>;

/// The lines of a tile advance side by side, one lane each.
void follow_lines(const Analysis& analysis, const Solver& solver, Tile& tile,
                  const Observer& observe) {
  const Problem& problem = analysis.problem;
  const auto length = static_cast<std::size_t>(line_length(problem.grid));
  for (const std::vector<std::int64_t>& run : line_runs(problem.grid, analysis.follow)) {
    Batch ended;
    for (const std::int64_t place : run) {
      Batch batch;
      for (std::size_t line = 0; line * length < tile.points.size(); ++line) {
        batch.rows.push_back(line * length + place);
        Start& start = batch.starts.emplace_back(problem.start(tile.points[batch.rows.back()]));
        if (!ended.rows.empty() && tile.status[ended.rows[line]] == Status::ok) {
          hand_over(ended.starts[line], start);
        }
        observe(tile.points[batch.rows.back()], start);
      }
      analysis.compute(solver, batch, tile);
      ended = std::move(batch);
    }
  }
}

Batch own_starts(const Problem& problem, std::span<const std::int64_t> points) {
  Batch batch{std::vector<Start>(points.size()), std::vector<std::size_t>(points.size())};
  std::iota(batch.rows.begin(), batch.rows.end(), 0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    problem.start(points[i], batch.starts[i]);
  }
  return batch;
}

}  // namespace

Tile compute_tile(const Analysis& analysis, const Solver& solver,
                  std::vector<std::int64_t> points) {
  Tile tile(analysis.variables, std::move(points));
  if (analysis.follow == Follow::none) {
    Batch batch = own_starts(analysis.problem, tile.points);
    analysis.compute(solver, batch, tile);
  } else {
    follow_lines(analysis, solver, tile, [](std::int64_t /*point*/, const Start& /*start*/) {});
  }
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
    Tile tile(analysis.variables, std::move(whole));
    follow_lines(analysis, solver, tile, [&](std::int64_t point, const Start& start) {
      if (line.second.contains(point)) {
        batch.starts[line.second.at(point)] = start;
      }
    });
  }
  return batch;
}

}  // namespace chaosweep
