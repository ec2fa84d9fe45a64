#include "analysis/continuation/seeds.hpp"

#include <set>
#include "analysis/continuation/atlas.hpp"
#include "dynamics/periods.hpp"
#include "dynamics/recurrence.hpp"
#include "dynamics/slow_decay.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

/// A window narrower than the sweep's spacing is not seen in it, and need not be found.
constexpr std::int64_t least_stations = 128;
constexpr std::int64_t most_stations = 4096;
constexpr std::int64_t most_stations_in_plane = 256;
constexpr std::size_t stations_in_task = 64;
/// The returns of a chaotic orbit that are searched for those that nearly close.
constexpr int searched_returns = 256;

/// A point within `reach` scales of the guess.
Guess nearby(const Shooting& shooting, Guess guess, double reach, Random& random) {
  const StateSpace& space = shooting.field().space();
  const Scales scales = shooting.field().scales().at(guess.initial, guess.state.data()).scales;
  for (int i = 0; i < space.states(); ++i) {
    const double moved =
        guess.state[i] + random.between(-1, 1) *
                             (space.is_angle(i) ? std::numbers::pi
                                                : reach * std::max(scales[i], 10 * guess.floor[i]));
    guess.state[i] =
        shooting.model().keeps_sign[i] != 0 ? std::copysign(moved, guess.initial.state[i]) : moved;
  }
  guess.origin = Origin::job;
  return guess;
}

/// For each period, the few stretches of the orbit that close best.
void add_close_returns(const StateSpace& space, const SectionPoints& points, const Scales& scales,
                       const Guess& base, int max_period, std::vector<Guess>& guesses) {
  constexpr int longest = 16;
  for (std::size_t period = 1; period <= static_cast<std::size_t>(std::min(max_period, longest));
       ++period) {
    std::vector<std::pair<double, std::size_t>> gaps;
    for (std::size_t i = 0; i + period < points.size(); ++i) {
      gaps.emplace_back(space.distance(points[i], points[i + period], scales.data()), i);
    }
    std::ranges::sort(gaps);
    std::vector<std::size_t> taken;
    for (const auto& [gap, first] : gaps) {
      const auto overlaps = [&, own = first](std::size_t other) {
        return own < other + 2 * period && other < own + 2 * period;
      };
      if (gap < 0.3 && taken.size() < 1 + period && std::ranges::none_of(taken, overlaps)) {
        taken.push_back(first);
        guesses.push_back(guess_between(points, first, first + period, base));
      }
    }
  }
}

/// Whether a rotation without section points closes within a whole part of its turn.
bool closes_early(Shooting& shooting, const Found& found, const BranchSample& sample) {
  const auto turns = static_cast<int>(largest_entry(sample.turns));
  Solution part = found.solution;
  part.values.resize(part.width());
  for (int parts = 2;
       parts <= turns && sample.points.empty() && part.kind == Solution::Kind::undriven; ++parts) {
    part.values.back() = compute(Op::log, sample.time / parts);
    const std::optional<Vector> end =
        turns % parts == 0 ? shooting.states_between(part, 1) : std::nullopt;
    if (end &&
        shooting.field().space().distance(end->data(), part.node(0), found.scales.data()) < 1e-5) {
      return true;
    }
  }
  return false;
}

/// A population that is negative where the job's is positive belongs to no orbit of the model.
bool has_wrong_sign(const ShootingModel& model, const Found& found) {
  for (std::size_t i = 0; i < found.scales.size(); ++i) {
    if (model.keeps_sign[i] != 0 && found.solution.initial.state[i] >= 0 &&
        found.solution.values[i] < -1e-6 * found.scales[i] && found.solution.states() > 1) {
      return true;
    }
  }
  return false;
}

}  // namespace

SeedSearch::SeedSearch(const Analysis& analysis, const Plane& plane, SweptDuration transient,
                       int max_period)
    : analysis_(analysis),
      plane_(plane),
      transient_(std::move(transient)),
      max_period_(max_period),
      settling_(analysis.problem(), analysis.plan().system) {
  for (int line = 0; line < std::ssize(plane.lines()); ++line) {
    for (std::size_t k = 0; const Station& station : stations_on(plane.lines()[line])) {
      if (k++ % stations_in_task == 0) {
        stretches_.push_back({line, {}});
      }
      stretches_.back().stations.push_back(station);
    }
  }
}

std::vector<SeedSearch::Station> SeedSearch::stations_on(const Line& line) const {
  const SweptParameter& axis = plane_.axes()[line.axis];
  const Dimension& dimension = analysis_.problem().grid.dimensions()[axis.dimension];
  const bool in_plane = plane_.axes().size() > 1;
  const std::int64_t count =
      std::min(dimension.size, in_plane ? most_stations_in_plane : most_stations);
  std::vector<Station> stations;
  for (std::int64_t k = 0; k < count; ++k) {
    const std::int64_t index = k * dimension.size / count;
    stations.push_back({dimension.coordinates[0].value(index), index, false});
  }
  for (std::int64_t k = 0; k < least_stations - count; ++k) {
    const double value = axis.value_at((static_cast<double>(k) + 0.47) /
                                       static_cast<double>(least_stations - count));
    const Station nearest =
        std::ranges::min(std::span(stations).first(count), {},
                         [&](const Station& each) { return std::abs(each.value - value); });
    stations.push_back({value, nearest.index, false});
  }
  std::ranges::stable_sort(stations, {}, &Station::value);
  const std::size_t scattering = in_plane ? 3 : 8;
  // A branch that does not close reaches an end of the range, so the values next to the ends count
  // most.
  for (std::size_t k = 0; k < scattering; ++k) {
    stations[1 + k * (stations.size() - 3) / (scattering - 1)].scatters = true;
  }
  return stations;
}

std::vector<SeedSearch::Probe> SeedSearch::probes_of(const Shooting& shooting,
                                                     const Stretch& stretch,
                                                     std::int64_t task) const {
  constexpr std::int64_t most_given = 8;
  const Line& line = plane_.lines()[stretch.line];
  const std::int64_t given = plane_.initial_conditions();
  Random random(task);
  std::vector<Probe> probes;
  for (std::size_t s = 0; s < stretch.stations.size(); ++s) {
    const Station& station = stretch.stations[s];
    for (std::int64_t k = 0; k < std::min(given, most_given); ++k) {
      InitialCondition initial = analysis_.problem().initial_condition(
          plane_.point_on(line, station.index, given <= most_given ? k : random.below(given)));
      Place place = plane_.place_of(initial);
      place[line.axis] = station.value;
      plane_.move(initial, place);
      analysis_.set_up(initial);
      if (initial.valid) {
        probes.push_back({s, guess_at(shooting.field(), initial)});
      }
    }
    // Off the manifold of a model's constraints an orbit means nothing.
    if (!probes.empty() && probes.back().station == s &&
        analysis_.problem().model.constraints.empty()) {
      const Guess given_guess = probes.back().guess;
      for (int k = station.scatters ? 4 : (s % 4 == 0 ? 1 : 0); k > 0; --k) {
        probes.push_back({s, nearby(shooting, given_guess, 1.5, random)});
      }
    }
  }
  return probes;
}

std::vector<Guess> SeedSearch::attractors(Shooting& shooting, const Stretch& stretch,
                                          std::vector<Probe>& probes) const {
  const PoincareMap map{shooting.model().section, shooting.integrator()};
  std::vector<SectionOrbit> launched;
  for (const Probe& probe : probes) {
    InitialCondition start = probe.guess.initial;
    start.move_to(probe.guess.state.data(), Origin::job);
    launched.emplace_back(start, map.integrator.limits(), SectionPoints(map.space())).transient =
        transient_.at(start);
  }
  ReturnIterator iterator(map, std::move(launched), &settling_);
  std::vector<SectionOrbit>& orbits = iterator.orbits;
  const auto missing = [&](const SectionOrbit& orbit) {
    const bool scatters = stretch.stations[probes[&orbit - orbits.data()].station].scatters;
    const auto wanted = std::max<std::int64_t>(
        static_cast<std::int64_t>(recurrence_window(max_period_)), scatters ? searched_returns : 0);
    return static_cast<int>(std::clamp<std::int64_t>(wanted - orbit.returns, 0, longest_segment));
  };
  while (std::ranges::any_of(
      orbits, [&](const SectionOrbit& orbit) { return orbit.running() && missing(orbit) > 0; })) {
    iterator.advance(missing);
  }
  std::map<std::size_t, SectionPoints> searched;
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    if (stretch.stations[probes[i].station].scatters && orbits[i].running()) {
      searched.emplace(i, orbits[i].points);
    }
  }
  // Where an orbit settles very slowly, those at the neighbouring stations give the seed.
  const std::vector<Period> periods = find_periods(map, iterator, max_period_, 0);

  std::vector<Guess> guesses;
  // The stations in a row at which each orbit's attractor has been seen. Most need no seed of their
  // own.
  std::vector<int> runs(orbits.size());
  std::set<std::size_t> chaotic;
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    const SectionOrbit& orbit = orbits[i];
    Guess& guess = probes[i].guess;
    if (orbit.last.empty() || orbit.unbounded || !std::isfinite(largest_entry(orbit.last))) {
      continue;
    }
    guess.state.assign(orbit.last.begin(), orbit.last.begin() + map.space().states());
    const Scales scales = scales_of(map.field(), orbit);
    const auto period = static_cast<std::size_t>(periods[i].length);
    if (period == 0 && searched.contains(i) && chaotic.insert(probes[i].station).second) {
      add_close_returns(map.space(), searched.at(i), scales, guess, max_period_, guesses);
    }
    const bool rests = orbit.status == Status::section_not_reached || periods[i].at_rest;
    if (!rests && (period == 0 || orbit.points.size() <= period)) {
      continue;
    }
    for (std::size_t other = i;
         other-- > 0 && probes[other].station + 4 >= probes[i].station && runs[i] == 0;) {
      for (std::size_t k = 0; runs[other] > 0 && periods[other].length == periods[i].length &&
                              k < std::max<std::size_t>(period, 1);
           ++k) {
        if (map.space().distance(rests ? orbit.last.data() : orbit.points.back(k),
                                 orbits[other].last.data(), scales.data()) < 0.02) {
          runs[i] = runs[other];
        }
      }
    }
    if (++runs[i] == 1 || runs[i] % 16 == 3) {
      Guess& own =
          guesses.emplace_back(rests ? guess
                                     : guess_between(orbit.points, orbit.points.size() - 1 - period,
                                                     orbit.points.size() - 1, guess));
      own.length = rests && own.initial.clock.driven() ? own.initial.clock.ticks(1) : own.length;
    }
  }
  return guesses;
}

std::vector<Guess> SeedSearch::scattered(Shooting& shooting, const Stretch& stretch,
                                         const std::vector<Probe>& probes,
                                         std::int64_t task) const {
  const Problem& problem = analysis_.problem();
  Random random(~static_cast<std::uint64_t>(task));
  std::vector<Guess> points;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (!stretch.stations[probes[i].station].scatters) {
      continue;
    }
    for (const double reach : {0.5, 1.0, 3.0}) {
      points.push_back(nearby(shooting, probes[i].guess, reach, random));
    }
    // Symmetric solutions are often 0, or upside down.
    for (const double angle : {0.0, std::numbers::pi}) {
      if ((i == 0 || probes[i - 1].station != probes[i].station) &&
          (angle == 0 || !problem.model.angles.empty())) {
        Vector& state = points.emplace_back(probes[i].guess).state;
        for (int k = 0; k < std::ssize(state); ++k) {
          state[k] = shooting.field().space().is_angle(k) ? angle : 0;
        }
      }
    }
  }
  std::vector<Guess> guesses = problem.driven() ? std::vector<Guess>() : points;
  for (int returns = 1; returns <= std::min(max_period_, problem.driven() ? 2 : 1); ++returns) {
    std::vector<Guess> cycles = points;
    measure_returns(shooting, cycles, returns, 20);
    for (std::size_t i = 0; i < cycles.size() && returns == 1 && problem.driven(); ++i) {
      cycles[i].stays = i % 2 == 1 || std::ranges::count(cycles[i].state, 0.0) > 0;
    }
    std::ranges::move(cycles, std::back_inserter(guesses));
  }
  return guesses;
}

Seeds SeedSearch::run(Shooting& shooting, std::int64_t task) const {
  const Stretch& stretch = stretches_[task];
  const StateSpace& space = shooting.field().space();
  std::vector<Probe> probes = probes_of(shooting, stretch, task);
  std::vector<Guess> guesses = attractors(shooting, stretch, probes);
  std::ranges::move(scattered(shooting, stretch, probes, task), std::back_inserter(guesses));
  const Atlas metric(plane_, space, 0);
  Seeds seeds;
  std::set<Place> degenerate;
  for (const std::optional<Found>& found : find_solutions(shooting, guesses)) {
    if (!found || has_wrong_sign(shooting.model(), *found)) {
      continue;
    }
    if (!found->stability.is_isolated()) {
      degenerate.insert(plane_.place_of(found->solution.initial));
      continue;
    }
    const std::optional<BranchSample> sample = sample_of(shooting, plane_, *found, found->scales);
    const auto is_same = [&](const Start& other) {
      return other.sample.place == sample->place && other.sample.period == sample->period &&
             metric.distance(other.sample, *sample) < 1e-5;
    };
    if (sample && sample->period <= max_period_ && !is_repetition(space, *sample) &&
        !closes_early(shooting, *found, *sample) && std::ranges::none_of(seeds.starts, is_same)) {
      seeds.starts.push_back({SpecialKind::none, stretch.line, found->solution, *sample});
    }
  }
  seeds.not_isolated = std::ssize(degenerate);
  return seeds;
}

}  // namespace chaosweep
