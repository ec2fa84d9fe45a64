// The search for attractors from the ends of orbits.
#pragma once

#include "analysis/basins/attractor.hpp"
#include "dynamics/returns.hpp"
#include "dynamics/vector_field.hpp"

namespace chaosweep {

inline constexpr int longest_cycle = 64;

struct SearchContext {
  PoincareMap map;

  const StateSpace& space() const { return map.space(); }
  const VectorField& field() const { return map.field(); }
  double accuracy() const { return map.accuracy(); }
  /// An orbit that has yet to be given its initial condition.
  SectionOrbit blank_orbit() const { return {{}, map.integrator.limits(), SectionPoints(space())}; }
  /// An orbit with the parameters, surface and limits of `like`, from a section point.
  SectionOrbit orbit_from(const SectionOrbit& like, const double* point) const {
    SectionOrbit orbit(like.initial, like.limits, SectionPoints(space()));
    orbit.initial.move_to(point, Origin::section);
    orbit.surface = like.surface;
    orbit.grid_scales = like.grid_scales;
    orbit.steps_per_time = like.steps_per_time;
    return orbit;
  }
};

/// An attractor, and the orbit from whose end it was found.
struct FoundAttractor {
  std::size_t orbit;
  Attractor attractor;
};

/// The attracting rest points and cycles that Newton's method finds from the ends of some orbits.
/// An orbit need not converge to what is found from it.
std::vector<FoundAttractor> find_periodic(const SearchContext& context,
                                          std::span<const SectionOrbit> orbits,
                                          std::span<const std::size_t> which);

/// Gives a periodic attractor the largest radius within which test orbits of every size converge to
/// it; 0 if there is none. `found_by` gives them their parameters and their duration.
void set_capture_radius(const SearchContext& context, const SectionOrbit& found_by,
                        Attractor& attractor);

/// The aperiodic attractor on which an orbit ends, if there is one. It must contract volumes, keep
/// an ensemble of orbits for a long time, and attract its neighbours. Periodic attractors that
/// orbits of the ensemble reach instead are added to `leaked`.
std::optional<Attractor> find_aperiodic(const SearchContext& context, const SectionOrbit& candidate,
                                        std::vector<Attractor>& leaked);

/// The highest score (see `next_score`) that some section points reach in these cells.
int highest_score(const StateSpace& space, const Attractor& attractor, const SectionPoints& points);

/// Whether the last points of an orbit lie on an aperiodic attractor.
bool ends_in(const StateSpace& space, const Attractor& attractor, const SectionOrbit& orbit);

/// Whether an orbit has a last point from which to search: it has not failed, except by missing its
/// section.
inline bool has_usable_end(const SectionOrbit& orbit) {
  return !orbit.last.empty() && (orbit.state != SectionOrbit::State::failed ||
                                 orbit.status == Status::section_not_reached);
}

}  // namespace chaosweep
