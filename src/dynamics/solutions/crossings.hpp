// Where a solution meets its Poincare section.
#pragma once

#include "dynamics/solutions/shooting.hpp"

namespace chaosweep {

/// The wrapped state at each return of one turn, from the first node on, and without drift. A rest
/// point has its own. There are none if the orbit misses the section, or fails.
Vector section_points_of(Shooting& shooting, const Solution& solution);

/// A periodic orbit as its nodes, each with its time since the job's initial one.
struct Path {
  double time = 0;  ///< Of one turn; 0 for a rest point.
  Vector times;
  Vector states;
};

/// With as few nodes as keep the growth of an error from one to the next below about 1e4. A map
/// keeps every iterate.
Path path_of(const ShootingModel& model, const Solved& solved);

/// The path as a solution of these parameters.
Solution solution_of(const Path& path, const InitialCondition& initial);

}  // namespace chaosweep
