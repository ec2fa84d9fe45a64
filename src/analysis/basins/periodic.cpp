// Rest points and cycles: finding them, and their capture radii.
#include <algorithm>
#include <cmath>

#include "analysis/basins/search.hpp"
#include "dynamics/cycles.hpp"
#include "dynamics/recurrence.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

constexpr int probes = 64;
/// Probes start between one and this many radii away.
constexpr double probe_reach = 3;
constexpr double least_radius = 1e-7;

Attractor as_attractor(const StateSpace& space, const Cycle& cycle, const SectionOrbit& orbit) {
  const double exponent =
      compute(Op::log, std::max(cycle.multipliers.radius(), 1e-300)) / cycle.time();
  // An undriven cycle's largest exponent is 0, along the flow.
  Attractor attractor{.kind = Attractor::Kind::cycle,
                      .period = cycle.period(),
                      .surface = orbit.surface,
                      .lyapunov = orbit.initial.clock.driven() ? exponent : 0,
                      .decay = -exponent,
                      .winding = winding_numbers(space, cycle.points, cycle.period())};
  int least = 0;
  for (int i = 1; i < cycle.period(); ++i) {
    least = cycle.points[i][0] < cycle.points[least][0] ? i : least;
  }
  for (int i = 0; i < cycle.period(); ++i) {
    const double* point = cycle.points[(least + i) % cycle.period()];
    attractor.points.insert(attractor.points.end(), point, point + space.states());
  }
  return attractor;
}

std::optional<Attractor> attracting_rest_point(const SearchContext& context,
                                               const InitialCondition& initial,
                                               const double* guess) {
  const std::optional<RestPoint> rest =
      initial.clock.driven() ? std::nullopt : context.field.rest_point(initial, guess);
  if (!rest || !rest->attracts()) {
    return std::nullopt;
  }
  return Attractor{.kind = Attractor::Kind::rest,
                   .period = 1,
                   .lyapunov = rest->eigenvalues.abscissa(),
                   .decay = -rest->eigenvalues.abscissa(),
                   .winding = std::vector<double>(context.space().angles().size()),
                   .points = rest->state};
}

bool all_converge(const SearchContext& context, const SectionOrbit& found_by,
                  const Attractor& attractor, double radius) {
  const StateSpace& space = context.space();
  Random random(1);
  std::vector<SectionOrbit> orbits;
  for (int i = 0; i < probes; ++i) {
    SectionOrbit& probe = orbits.emplace_back(
        context.orbit_from(found_by, attractor.point(space, i % attractor.period)));
    const double reach = radius * random.between(1, probe_reach);
    const std::int64_t face = random.below(space.states());
    for (int state = 0; state < space.states(); ++state) {
      const double along = random.between(-1, 1);
      probe.initial.state[state] += reach * (state == face ? std::copysign(1, along) : along);
    }
    probe.duration = found_by.duration;
    probe.polling_interval = {probe.initial.clock.driven() ? 0 : 1 / attractor.decay};
  }
  // A probe that takes over 12 decay times suggests a basin boundary within the ball.
  const double deadline = 12 / attractor.decay;
  const int grace = 3 * attractor.period + 2;
  ReturnIterator iterator(context.map, std::move(orbits));
  int converged = 0;
  bool strayed = false;
  const auto visit = [&](std::size_t i, const double* point, bool on_section) {
    const SectionOrbit& probe = iterator.orbits[i];
    const bool shown = on_section || attractor.kind == Attractor::Kind::rest;
    if (shown && probe.last.back() > 0 && attractor.distance(space, point) < radius / 16) {
      ++converged;
      return true;
    }
    strayed = strayed || (probe.last.back() > deadline &&
                          (probe.returns > grace || attractor.kind == Attractor::Kind::rest));
    return false;
  };
  for (int count = 8; !strayed && iterator.advance(count, visit);) {
    count = std::min(2 * count, 256);
  }
  return converged == probes && !strayed;
}

}  // namespace

std::vector<FoundAttractor> find_periodic(const SearchContext& context,
                                          std::span<const SectionOrbit> orbits,
                                          std::span<const std::size_t> which) {
  const StateSpace& space = context.space();
  std::vector<FoundAttractor> finds;
  std::vector<CycleGuess> guesses;
  for (const std::size_t i : which) {
    const SectionOrbit& orbit = orbits[i];
    if (!has_usable_end(orbit)) {
      continue;
    }
    if (std::optional<Attractor> rest =
            attracting_rest_point(context, orbit.initial, orbit.last.data())) {
      const bool arrived =
          rest->distance(space, orbit.last.data()) < 1e-3 * space.scale(orbit.last.data());
      finds.push_back({i, std::move(*rest)});
      if (arrived) {
        continue;
      }
    }
    const Recurrence found =
        find_recurrence(space, orbit.points, longest_cycle, context.accuracy());
    if (std::max(found.period, found.candidate) > 0) {
      guesses.push_back({i, std::max(found.period, found.candidate)});
    }
  }
  const std::vector<std::optional<Cycle>> cycles =
      find_attracting_cycles(context.map, orbits, guesses);
  for (std::size_t g = 0; g < guesses.size(); ++g) {
    if (!cycles[g]) {
      continue;
    }
    const SectionOrbit& orbit = orbits[guesses[g].orbit];
    // The maxima of a decaying oscillation converge to its rest point, which is no cycle.
    const std::optional<Attractor> rest =
        attracting_rest_point(context, orbit.initial, cycles[g]->points[0]);
    if (!(rest && cycles[g]->distance(space, rest->points.data()) <
                      1e-4 * space.scale(rest->points.data()))) {
      finds.push_back({guesses[g].orbit, as_attractor(space, *cycles[g], orbit)});
    }
  }
  return finds;
}

double confirm_radius(const SearchContext& context, const SectionOrbit& found_by,
                      const Attractor& attractor, double most) {
  const double least = std::max(least_radius, 100 * context.accuracy()) *
                       context.space().scale(attractor.points.data());
  for (double radius = most; radius > least; radius /= 4) {
    if (all_converge(context, found_by, attractor, radius)) {
      return radius;
    }
  }
  return 0;
}

}  // namespace chaosweep
