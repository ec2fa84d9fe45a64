// Tori and chaotic attractors: telling them from long transients and from conservative motion.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/basins/search.hpp"
#include "dynamics/mean.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

constexpr std::size_t ensemble = 32;
constexpr std::size_t least_points = 2 * ensemble;
constexpr int ensemble_returns = 2048;
constexpr int probe_returns = 512;
constexpr int segment_returns = 256;
constexpr std::size_t kept_points = 512;
constexpr int least_capture_score = 32;

double return_time(const SectionPoints& points) {
  return (points.time(points.size() - 1) - points.time(0)) / static_cast<double>(points.size() - 1);
}

/// An ensemble of orbits from the candidate's later section points, each moved by up to `spread`.
std::vector<SectionOrbit> scatter(const SearchContext& context, const SectionOrbit& candidate,
                                  const Scales& scales, double spread) {
  Random random(1);
  std::vector<SectionOrbit> orbits;
  const std::size_t stride = std::max<std::size_t>(candidate.points.size() / 4 / ensemble, 1) | 1U;
  for (std::size_t i = 0; i < ensemble; ++i) {
    SectionOrbit& orbit = orbits.emplace_back(
        context.orbit_from(candidate, candidate.points.back(i * stride % candidate.points.size())));
    // A population in a trough is moved by a part of its present size.
    const Scales own =
        context.field().scales().at(orbit.initial, orbit.initial.state.data()).scales;
    for (std::size_t state = 0; state < own.size(); ++state) {
      const bool in_trough = own[state] < 2 * spread * scales[state] && own[state] > 1e-80;
      orbit.initial.state[state] +=
          spread * random.between(-1, 1) * (in_trough ? own[state] : scales[state]);
    }
    orbit.limits = candidate.limits_for(ensemble_returns * return_time(candidate.points));
  }
  return orbits;
}

std::vector<SectionOrbit> run_for(const SearchContext& context, std::vector<SectionOrbit> orbits,
                                  int count) {
  ReturnIterator iterator(context.map, std::move(orbits));
  for (int done = 0; done < count; done += segment_returns) {
    iterator.advance(segment_returns);
  }
  return std::move(iterator.orbits);
}

/// The logarithm of the factor by which volumes grow in one return's time, from differences at some
/// points of the orbit.
std::vector<double> volume_changes(const SearchContext& context, const SectionOrbit& candidate) {
  constexpr int count = 128;
  const StateSpace& space = context.space();
  const int size = space.states();
  const Scales scales = scales_of(context.field(), candidate);
  const double step = std::max(1e-7, 0.1 * std::sqrt(context.accuracy()));
  InitialCondition initial = context.orbit_from(candidate, candidate.points.back()).initial;
  // An undriven orbit is sampled between its returns, which may lie at its jumps.
  const Duration time = initial.clock.driven() ? initial.clock.ticks(1)
                                               : Duration{0.618 * return_time(candidate.points)};
  Orbits path = context.map.integrator.launch({&initial, 1});
  path.plan(even_samples(time, time, count));
  context.map.integrator.run(path);
  Orbits neighbours;
  for (int k = 0; k < path.recorded(0) * 2 * size; ++k) {
    initial.move_to(path.sample(0, k / (2 * size)).variables());
    initial.state[k / 2 % size] += (k % 2 == 0 ? step : -step) * scales[k / 2 % size];
    context.map.integrator.flow.launch(neighbours, initial,
                                       candidate.limits_for(initial.clock.time(time)), 0);
  }
  neighbours.plan(one_sample(time));
  context.map.integrator.run(neighbours);
  std::vector<double> changes;
  Matrix jacobian;
  for (std::size_t k = 0;
       k < neighbours.size() && neighbours.recorded(k) + neighbours.recorded(k + 1) == 2; k += 2) {
    for (int i = 0; i < size; ++i) {
      jacobian.push_back(space.difference(i, neighbours.sample(k, 0).variables(),
                                          neighbours.sample(k + 1, 0).variables(), scales.data()) /
                         (2 * step));
    }
    if (std::ssize(jacobian) == std::int64_t{size} * size) {
      changes.push_back(compute(
          Op::log, std::max(std::abs(determinant(std::exchange(jacobian, {}), size)), 1e-3)));
    }
  }
  return changes;
}

/// A map or a reset need not have an inverse, so volumes may even grow on an attractor. They must
/// only not be preserved: by a map at most points, and by a flow on average.
bool changes_volumes(const SearchContext& context, const SectionOrbit& candidate) {
  constexpr double noise = 1e-4;
  const std::vector<double> changes = volume_changes(context, candidate);
  if (context.map.section.system().is_map) {
    return 2 * std::ranges::count_if(changes,
                                     [](double change) { return std::abs(change) > noise; }) >
           std::ssize(changes);
  }
  const Estimate estimate = estimate_mean(changes);
  return std::abs(estimate.mean) > 3 * estimate.error + noise;
}

/// Whether the mean divergence along the orbit is below 0 by over 4 standard errors. In
/// conservative motion it is a time derivative, so evenly spaced samples average to 0.
bool contracts(const SearchContext& context, const SectionOrbit& candidate) {
  constexpr int blocks = 16;
  constexpr int block_samples = 256;
  constexpr double samples_per_return = 13.7;
  const InitialCondition initial = context.orbit_from(candidate, candidate.points.back()).initial;
  const double spacing = return_time(candidate.points) / samples_per_return;
  Orbits orbits;
  context.map.integrator.flow.launch(orbits, initial, candidate.limits, 0);
  orbits.plan(even_samples({}, {spacing}, blocks * block_samples));
  context.map.integrator.run(orbits);
  std::vector<double> means(blocks);
  for (int stop = 0; stop < orbits.recorded(0); ++stop) {
    means[stop / block_samples] += context.field().divergence(orbits.sample(0, stop).inputs(
                                       context.map.section.system(), initial)) /
                                   block_samples;
  }
  const Estimate estimate = estimate_mean(means);
  return orbits.status(0) == Status::ok && estimate.mean + 4 * estimate.error < -1e-8 / spacing;
}

/// From pairs of close orbits whose gap is renormalised once a return (Benettin et al., 1976).
Estimate largest_exponent(const SearchContext& context, const std::vector<SectionOrbit>& members,
                          const Scales& scales) {
  constexpr int transient = 32;
  constexpr int rounds = 256;
  const StateSpace& space = context.space();
  const double interval = members[0].initial.clock.driven() ? members[0].initial.clock.period()
                                                            : return_time(members[0].points);
  const double gap = std::max(1e-7, 0.01 * std::sqrt(context.accuracy()));
  std::vector<InitialCondition> pairs;
  for (std::size_t i = 0; i < ensemble; ++i) {
    pairs.push_back(context.orbit_from(members[i / 2], members[i / 2].points.back()).initial);
    for (int state = 0; i % 2 == 1 && state < space.states(); ++state) {
      pairs[i].state[state] +=
          gap / (1 + state) *
          std::min(scales[state], std::abs(pairs[i].state[state]) + 1e-30 * scales[state]);
    }
  }
  std::vector<double> exponents(ensemble / 2);
  for (int round = 0; round < transient + rounds; ++round) {
    Orbits orbits;
    for (const InitialCondition& initial : pairs) {
      context.map.integrator.flow.launch(orbits, initial, members[0].limits, 0);
    }
    orbits.plan(one_sample({interval}));
    context.map.integrator.run(orbits);
    for (std::size_t i = 0; i < ensemble && orbits.recorded(i) + orbits.recorded(i + 1) == 2;
         i += 2) {
      std::vector<double>& first = pairs[i].state;
      std::vector<double>& second = pairs[i + 1].state;
      pairs[i].move_to(orbits.sample(i, 0).variables());
      pairs[i + 1].origin = Origin::orbit;
      const double* parted = orbits.sample(i + 1, 0).variables();
      const double growth =
          std::max(space.distance(first.data(), parted, scales.data()) / gap, 1e-12);
      for (int state = 0; state < space.states(); ++state) {
        second[state] =
            first[state] +
            space.difference(state, parted, first.data(), scales.data()) * scales[state] / growth;
      }
      exponents[i / 2] += round < transient ? 0 : compute(Op::log, growth) / (rounds * interval);
    }
  }
  // On a torus the gap varies by a bounded factor, which must not count as a positive exponent.
  Estimate estimate = estimate_mean(exponents);
  estimate.error = std::max(estimate.error, 0.25 / (rounds * interval));
  return estimate;
}

std::optional<Cells> fit_cells(const StateSpace& space, const std::vector<SectionOrbit>& members,
                               const Scales& scales) {
  std::array<std::vector<double>, 2> halves;
  for (const SectionOrbit& member : members) {
    const std::size_t transient = member.points.size() / 16;
    for (std::size_t i = transient; i < member.points.size(); ++i) {
      std::vector<double>& half = halves[2 * i < member.points.size() + transient ? 0 : 1];
      append_coordinates(space, member.points[i], scales, half);
    }
  }
  return Cells::fit(space.states(), halves[0], halves[1]);
}

/// Whether at least a quarter of the test orbits from up to two cells away come back, which rules
/// out a family of tori. `capture_score` is raised to twice the best score of those that leave.
bool attracts_neighbours(const SearchContext& context, const SectionOrbit& candidate,
                         Attractor& attractor) {
  std::size_t returned = 0;
  for (const SectionOrbit& probe :
       run_for(context, scatter(context, candidate, attractor.scales, 2 * attractor.cells.size()),
               probe_returns)) {
    if (ends_in(context.space(), attractor, probe)) {
      ++returned;
    } else {
      attractor.capture_score = std::max(
          attractor.capture_score, 2 * highest_score(context.space(), attractor, probe.points));
    }
  }
  return 4 * returned >= ensemble;
}

void describe(const SearchContext& context, const std::vector<SectionOrbit>& members,
              Attractor& attractor) {
  const StateSpace& space = context.space();
  attractor.winding.assign(space.angles().size(), 0);
  for (const SectionOrbit& member : members) {
    const SectionPoints& points = member.points;
    for (std::size_t a = 0; a < space.angles().size(); ++a) {
      attractor.winding[a] += turns_between(space, points[0], points.back(), a) /
                              static_cast<double>((points.size() - 1) * ensemble);
    }
  }
  for (std::size_t i = 0; i < kept_points; ++i) {
    const double* point = members[i % ensemble].points.back(i / ensemble * 37);
    attractor.points.insert(attractor.points.end(), point, point + space.states());
  }
  const Estimate exponent = largest_exponent(context, members, attractor.scales);
  attractor.lyapunov = exponent.mean;
  // A negative exponent means a cycle that is longer than `longest_cycle`.
  attractor.kind = std::abs(exponent.mean) <= 4 * exponent.error
                       ? Attractor::Kind::torus
                       : (exponent.mean > 0 ? Attractor::Kind::chaos : Attractor::Kind::cycle);
}

}  // namespace

int highest_score(const StateSpace& space, const Attractor& attractor,
                  const SectionPoints& points) {
  int longest = 0;
  int score = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    score = next_score(score, attractor.covers(space, points[i]));
    longest = std::max(longest, score);
  }
  return longest;
}

bool ends_in(const StateSpace& space, const Attractor& attractor, const SectionOrbit& orbit) {
  if (orbit.state == SectionOrbit::State::failed || orbit.surface != attractor.surface ||
      orbit.points.size() < least_points) {
    return false;
  }
  std::size_t inside = 0;
  for (std::size_t i = 0; i < least_points; ++i) {
    inside += attractor.covers(space, orbit.points.back(i)) ? 1 : 0;
  }
  return 4 * inside >= 3 * least_points;
}

std::optional<Attractor> find_aperiodic(const SearchContext& context, const SectionOrbit& candidate,
                                        std::vector<Attractor>& leaked) {
  if (candidate.state == SectionOrbit::State::failed || candidate.points.size() < least_points ||
      !(context.field().has_jumps() ? changes_volumes(context, candidate)
                                    : contracts(context, candidate))) {
    return std::nullopt;
  }
  const Scales scales = scales_of(context.field(), candidate);
  const double nudge = std::max(1e-7, 10 * context.accuracy());
  const std::vector<SectionOrbit> members =
      run_for(context, scatter(context, candidate, scales, nudge), ensemble_returns);
  std::vector<std::size_t> all(members.size());
  std::iota(all.begin(), all.end(), 0);
  bool leaks = std::ranges::any_of(members, [&](const SectionOrbit& member) {
    return !member.running() || member.surface != candidate.surface ||
           member.points.size() < ensemble_returns / 2;
  });
  for (FoundAttractor& find : find_periodic(context, members, all)) {
    const double* end = members[find.orbit].last.data();
    leaks = leaks || find.attractor.distance(context.space(), end) <
                         std::max(1e-5, 100 * context.accuracy());
    leaked.push_back(std::move(find.attractor));
  }
  std::optional<Cells> cells = leaks ? std::nullopt : fit_cells(context.space(), members, scales);
  if (!cells) {
    return std::nullopt;
  }
  Attractor attractor{.surface = candidate.surface,
                      .scales = scales,
                      .cells = std::move(*cells),
                      .capture_score = least_capture_score};
  if (!attracts_neighbours(context, candidate, attractor)) {
    return std::nullopt;
  }
  describe(context, members, attractor);
  return attractor;
}

}  // namespace chaosweep
