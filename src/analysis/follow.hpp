// The key `follow`: along the last axis, each orbit starts where its neighbour ended. That shows
// hysteresis.
#pragma once

#include "dynamics/vector_field.hpp"
#include "flow/flow.hpp"
#include "model/problem.hpp"

namespace chaosweep {

enum class Follow : std::uint8_t { none, up, down, both };

/// Refuses a grid that has no lines to follow. For `both` it adds the dimension `direction`.
void arrange_lines(Grid& grid, Follow follow, const Where& where);

/// The number of consecutive points that one line of the grid covers.
std::int64_t line_length(const Grid& grid);

/// The runs through a line, each a list of places in the line in the order in which to take them.
std::vector<std::vector<std::int64_t>> line_runs(const Grid& grid, Follow follow);

/// Gives `initial` the state, and the phase of the drive, that its orbit had after `elapsed`.
void move_to_end(InitialCondition& initial, const double* state, Duration elapsed);

/// Makes `next` begin with the state and at the drive's phase of `ended`, which was moved to its
/// end.
void continue_from(const InitialCondition& ended, InitialCondition& next);

/// Moves each continued orbit a little, so that none stays on a solution that has turned unstable.
/// A state that has died out, and stays so for `span`, is brought back to a small part of its scale
/// at the point's own initial condition, `fresh`.
void disturb(const VectorField& field, const Integrator& integrator,
             std::span<InitialCondition* const> continued, std::span<const InitialCondition> fresh,
             const std::function<double(const InitialCondition&)>& span);

}  // namespace chaosweep
