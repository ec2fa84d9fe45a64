// Continuation: each point of a line starts where its neighbour ended, which shows hysteresis.
#pragma once

#include "model/problem.hpp"

namespace chaosweep {

enum class Follow : std::uint8_t { none, up, down, both };

inline constexpr Key follow_key{
    "follow",
    "none, up, down or both: start each point where its neighbour on the last axis ended"};

/// Reads `follow`; its default is that of [bifurcation]. "both" adds the dimension `direction`.
Follow read_follow(Reader& table, const Value& job, Problem& problem);

/// The number of consecutive points that one line of the grid covers.
std::int64_t line_length(const Grid& grid);

/// The runs through a line, each a list of places in the line in the order in which to take them.
std::vector<std::vector<std::int64_t>> line_runs(const Grid& grid, Follow follow);

/// Leaves in `start` the state that its orbit had so many periods later.
void leave_at(Start& start, const double* state, double periods);

/// Makes `next` begin with the state and at the drive's phase that `ended` was left with.
void hand_over(const Start& ended, Start& next);

}  // namespace chaosweep
