// Rest points that attract as a power of time, so that no eigenvalue says whether they do.
#pragma once

#include "dynamics/returns.hpp"

namespace chaosweep {

struct Approach {
  InitialCondition initial;
  double time;  ///< Over which the orbit has moved noticeably before.
  std::vector<double> rest_point;
  Scales scales;
};

/// For each orbit, whether it comes sixteen times closer to its rest point. Each is integrated over
/// ever doubling times, for as long as it keeps closing in and within a budget of steps.
std::vector<char> converge(const PoincareMap& map, std::span<const Approach> approaches);

/// The rest point that an undriven orbit has been closing in on, if it does not repel.
std::optional<RestPoint> approached_rest_point(const PoincareMap& map, const SectionOrbit& orbit,
                                               const Scales& scales);

/// Of the chosen orbits, puts at rest those that converge to such a point.
void bring_to_rest(const PoincareMap& map, std::span<SectionOrbit> orbits,
                   const std::function<bool(const SectionOrbit&)>& chosen);

}  // namespace chaosweep
