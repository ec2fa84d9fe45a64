// Finds rest points and cycles from the ends of orbits.
#include "analysis/basins/search.hpp"
#include "dynamics/cycles.hpp"
#include "dynamics/recurrence.hpp"
#include "dynamics/slow_decay.hpp"

namespace chaosweep {
namespace {

/// A rest point that attracts as a power of time is looked for this often within the duration.
constexpr double slow_polls = 256;

Attractor as_attractor(const SearchContext& context, const Cycle& cycle,
                       const SectionOrbit& orbit) {
  const StateSpace& space = context.space();
  const double exponent =
      compute(Op::log, std::max(cycle.multipliers.radius(), 1e-300)) / cycle.time();
  // Along an undriven cycle nothing grows or shrinks.
  Attractor attractor{.kind = Attractor::Kind::cycle,
                      .period = cycle.period(),
                      .surface = orbit.surface,
                      .lyapunov = orbit.initial.clock.driven() ? exponent : 0,
                      .decay = -exponent,
                      .winding = winding_numbers(space, cycle.points, cycle.period()),
                      .dead_time = HUGE_VAL};
  int least = 0;
  for (int i = 0; i < cycle.period(); ++i) {
    least = cycle.points[i][0] < cycle.points[least][0] ? i : least;
    attractor.dead_time =
        std::min(attractor.dead_time, (cycle.points.time(i + 1) - cycle.points.time(i)) / 4);
  }
  const auto scales_at = [&](int i) {
    return context.field()
        .scales()
        .at(orbit.initial, cycle.points[i], 2 * std::numbers::pi * cycle.period() / cycle.time())
        .scales;
  };
  // A state that is dying out does not come back to its size, as one in a trough does.
  const Scales before = scales_at(0);
  const Scales after = scales_at(cycle.period());
  const Scales first = first_scales(context.field(), orbit);
  for (int i = 0; i < cycle.period(); ++i) {
    const int place = (least + i) % cycle.period();
    const Scales own = scales_at(place);
    for (int state = 0; state < space.states(); ++state) {
      const bool extinct =
          own[state] < 1e-80 ||
          (own[state] < 1e-6 * first[state] && std::abs(after[state] / before[state] - 1) > 1e-4);
      attractor.points.push_back(cycle.points[place][state]);
      attractor.scales.push_back(extinct ? first[state] : own[state]);
    }
  }
  return attractor;
}

Attractor as_attractor(const SearchContext& context, const RestPoint& rest,
                       const SectionOrbit& orbit) {
  const StateSpace& space = context.space();
  const double rate = rest.attracts() ? rest.eigenvalues.abscissa() : 0;
  Attractor attractor{
      .kind = Attractor::Kind::rest,
      .period = 1,
      .lyapunov = rate,
      .decay = rate < 0 ? -rate : slow_polls / orbit.initial.clock.time(orbit.duration),
      .points = rest.state,
      .scales = context.field().scales().at(orbit.initial, rest.state.data()).scales};
  const Scales first = first_scales(context.field(), orbit);
  for (int state = 0; state < space.states(); ++state) {
    // Newton's method leaves far less than this of a state that is 0.
    const bool zero = attractor.scales[state] <= (rest.degenerate ? 1e-9 : 1e-14) * first[state];
    attractor.scales[state] = zero ? first[state] : attractor.scales[state];
    double& value = attractor.points[state];
    value = zero && (rest.degenerate || std::abs(value) < 1e-30 * first[state]) ? 0 : value;
  }
  // Angles that are at rest against each other may still turn together.
  const bool turns =
      context.field().speed(orbit.initial, rest.state.data(), attractor.scales) > 1e-9;
  const std::vector<double> rates = context.field().rates(orbit.initial, rest.state.data());
  for (const int angle : space.angles()) {
    attractor.winding.push_back(turns && space.drifts(angle) ? compute(Op::sign, rates[angle]) : 0);
  }
  return attractor;
}

/// The rest point that attracts an orbit, or at least those near it.
std::optional<Attractor> rest_attractor(const SearchContext& context, const SectionOrbit& orbit,
                                        const double* guess, const Scales& scales) {
  std::optional<RestPoint> rest = orbit.initial.clock.driven()
                                      ? std::nullopt
                                      : context.field().rest_point(orbit.initial, guess, scales);
  if (rest && !rest->repels() && !rest->attracts()) {
    rest = approached_rest_point(context.map, orbit, first_scales(context.field(), orbit));
  }
  return rest && !rest->repels() ? std::optional(as_attractor(context, *rest, orbit))
                                 : std::nullopt;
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
    Scales scales = scales_of(context.field(), orbit);
    if (std::optional<Attractor> rest = rest_attractor(context, orbit, orbit.last.data(), scales)) {
      const bool arrived = rest->distance(space, orbit.last.data()) < 1e-3;
      finds.push_back({i, std::move(*rest)});
      if (arrived) {
        continue;
      }
    }
    const Recurrence found =
        find_recurrence({space, scales}, orbit.points, longest_cycle, context.accuracy());
    if (std::max(found.period, found.candidate) > 0) {
      guesses.push_back({i, std::move(scales), std::max(found.period, found.candidate)});
    }
  }
  for (std::size_t g = 0;
       const std::optional<Cycle>& cycle : find_attracting_cycles(context.map, orbits, guesses)) {
    const CycleGuess& guess = guesses[g++];
    if (!cycle) {
      continue;
    }
    // The maxima of a decaying oscillation converge to its rest point, which is no cycle.
    const SectionOrbit& orbit = orbits[guess.orbit];
    const std::optional<Attractor> rest =
        rest_attractor(context, orbit, cycle->points[0], guess.scales);
    if (!rest || cycle->distance(space, rest->points.data()) >= 1e-4) {
      finds.push_back({guess.orbit, as_attractor(context, *cycle, orbit)});
    }
  }
  for (auto& [orbit, attractor] : finds) {
    attractor.totals = context.field().conserved_totals(
        orbits[orbit].initial, attractor.points.data(),
        {attractor.scales.begin(), attractor.scales.begin() + space.states()});
  }
  return finds;
}

}  // namespace chaosweep
