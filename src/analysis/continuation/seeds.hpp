// Finds the solutions from which branches are followed: the attractors at many values of the
// parameter, and at a few values whatever Newton's method reaches from scattered points and from
// the close returns of chaotic orbits.
#pragma once

#include "analysis/continuation/branch.hpp"
#include "dynamics/settling.hpp"

namespace chaosweep {

struct Seeds {
  std::vector<Start> starts;
  std::int64_t not_isolated = 0;  ///< The values with a solution that is one of a continuum.
};

class SeedSearch {
 public:
  SeedSearch(const Analysis& analysis, const Plane& plane, SweptDuration transient, int max_period);

  std::int64_t tasks() const { return std::ssize(stretches_); }
  Seeds run(Shooting& shooting, std::int64_t task) const;

 private:
  struct Station {
    double value;
    std::int64_t index;  ///< On the grid, of that value or a near one.
    bool scatters;       ///< Unstable solutions are sought there too.
  };
  /// Neighbouring values on a line.
  struct Stretch {
    int line;
    std::vector<Station> stations;
  };
  /// An initial condition at a station, whose `state` may have been moved from the job's.
  struct Probe {
    std::size_t station;
    Guess guess;
  };

  std::vector<Station> stations_on(const Line& line) const;
  std::vector<Probe> probes_of(const Shooting& shooting, const Stretch& stretch,
                               std::int64_t task) const;
  /// Moves each probe to the end of its orbit.
  std::vector<Guess> attractors(Shooting& shooting, const Stretch& stretch,
                                std::vector<Probe>& probes) const;
  std::vector<Guess> scattered(Shooting& shooting, const Stretch& stretch,
                               const std::vector<Probe>& probes, std::int64_t task) const;

  const Analysis& analysis_;
  const Plane& plane_;
  SweptDuration transient_;
  int max_period_;
  Settling settling_;
  std::vector<Stretch> stretches_;
};

}  // namespace chaosweep
