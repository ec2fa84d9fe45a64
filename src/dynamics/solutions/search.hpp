// Newton's method for rest points and periodic orbits at fixed parameters, for many guesses at
// once.
#pragma once

#include "dynamics/solutions/shooting.hpp"

namespace chaosweep {

/// A stretch of an orbit that may nearly close.
struct Guess {
  InitialCondition initial;  ///< As in `Solution`.
  Vector state;
  double delay = 0;  ///< The time after the initial one at which the orbit has that state.
  /// 0 for a rest point. That of a driven orbit is rounded to whole periods.
  Duration length = {};
  Origin origin = Origin::orbit;
  Scales floor = {};  ///< The least scale of each state.
  /// All its nodes begin at the state. That suits a driven orbit which stays near a saddle.
  bool stays = false;
};

/// The job's own initial condition, with no length yet.
Guess guess_at(const VectorField& field, const InitialCondition& initial);

struct Found : Solved {
  Scales scales;
};

/// The solution that each guess leads to, stable or not. A periodic orbit that shrinks to a rest
/// point of an undriven flow is none.
std::vector<std::optional<Found>> find_solutions(Shooting& shooting,
                                                 std::span<const Guess> guesses);

/// The same, from a guess that has its nodes already.
std::optional<Found> find_solution(Shooting& shooting, Solution guess, const Scales& floor);

/// Gives each guess the length of so many returns to the section, from its first return on. One
/// whose orbit does not return within `cycles` of its usual ones becomes invalid.
void measure_returns(Shooting& shooting, std::span<Guess> guesses, int returns,
                     double cycles = HUGE_VAL);

/// The stretch between two section points.
Guess guess_between(const SectionPoints& points, std::size_t from, std::size_t to, Guess guess);

/// Whether a rest point lies where an orbit can move freely: not beyond a wall, and not held by
/// friction.
bool is_admissible(const VectorField& field, const Solution& solution);

}  // namespace chaosweep
