#include "analysis/follow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

namespace chaosweep {
namespace {

constexpr std::int64_t longest_line = 1'000'000;

bool has_directions(const Grid& grid) {
  return !grid.dimensions().empty() && grid.dimensions().back().coordinates.empty();
}

const Dimension& followed_axis(const Grid& grid) {
  return grid.dimensions()[grid.dimensions().size() - (has_directions(grid) ? 2 : 1)];
}

}  // namespace

void arrange_lines(Grid& grid, Follow follow, const Where& where) {
  if (grid.dimensions().empty() || !followed_axis(grid).is_axis()) {
    refuse(where, "`follow` goes along the last axis of [sweep], and this job ends in none");
  }
  if (followed_axis(grid).size > longest_line) {
    refuse(where, fmt::format("`follow` takes a last axis of at most {} points", longest_line));
  }
  if (follow == Follow::both && !has_directions(grid) &&
      !grid.add({"direction", 2, {}, {"up", "down"}})) {
    refuse(where, "with both directions the sweep has more than the limit of 2^40 points");
  }
}

std::int64_t line_length(const Grid& grid) {
  return followed_axis(grid).size * (has_directions(grid) ? 2 : 1);
}

std::vector<std::vector<std::int64_t>> line_runs(const Grid& grid, Follow follow) {
  const Dimension& axis = followed_axis(grid);
  std::vector<std::int64_t> order(axis.size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, axis.coordinates[0].value);
  if (follow == Follow::down) {
    std::ranges::reverse(order);
  }
  if (!has_directions(grid)) {
    return {order};
  }
  std::vector<std::int64_t> first;
  std::vector<std::int64_t> second;
  for (const std::int64_t index : order) {
    first.push_back(2 * index);
    second.push_back(2 * index + 1);
  }
  if (follow != Follow::both) {
    return {first, second};
  }
  first.insert(first.end(), second.rbegin(), second.rend());
  return {first};
}

void move_to_end(InitialCondition& initial, const double* state, Duration elapsed) {
  std::copy_n(state, initial.state.size(), initial.state.begin());
  const double periods = initial.clock.count(elapsed);
  initial.phase += periods - std::floor(initial.phase + periods);
}

void continue_from(const InitialCondition& ended, InitialCondition& next) {
  next.state = ended.state;
  next.time += ended.phase * next.clock.period();
  next.phase = ended.phase;
}

}  // namespace chaosweep
