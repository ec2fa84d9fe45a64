// Tori and chaotic attractors: telling them from long transients and from conservative motion.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/basins/scout.hpp"
#include "analysis/statistics.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

constexpr std::size_t ensemble = 32;
constexpr std::size_t least_track = 2 * ensemble;
constexpr int ensemble_returns = 2048;
constexpr int probe_returns = 512;
constexpr int segment_returns = 256;
constexpr std::size_t kept_points = 512;
constexpr int least_stay = 32;

/// Orbits from the later points of the founder's track, each moved by up to `spread`.
std::vector<Course> scatter(const Scout& scout, const Course& founder, double spread) {
  Random random(1);
  std::vector<Course> courses;
  const std::size_t stride = std::max<std::size_t>(founder.track.size() / 4 / ensemble, 1) | 1U;
  for (std::size_t i = 0; i < ensemble; ++i) {
    Course& course = courses.emplace_back(
        scout.course_from(founder, founder.track.back(i * stride % founder.track.size())));
    for (double& value : course.start.state) {
      value += spread * random.between(-1, 1);
    }
  }
  return courses;
}

std::vector<Course> run_for(const Scout& scout, std::vector<Course> courses, int count) {
  Returns returns(scout.section, scout.solver, std::move(courses));
  for (int done = 0; done < count; done += segment_returns) {
    returns.advance(segment_returns);
  }
  return std::move(returns.courses);
}

double return_time(const Track& track) {
  return (track.time(track.size() - 1) - track.time(0)) / static_cast<double>(track.size() - 1);
}

/// Whether the mean divergence along the orbit is surely below 0. In conservative motion it is a
/// time derivative, which even samples sum to nothing.
bool contracts(const Scout& scout, const Course& founder) {
  constexpr int blocks = 16;
  constexpr int block_samples = 256;
  constexpr double samples_per_return = 13.7;
  const Start start = scout.course_from(founder, founder.track.back()).start;
  const double spacing = return_time(founder.track) / samples_per_return;
  Orbits orbits;
  scout.solver.flow.launch(orbits, start, Limits(scout.solver.flow.settings()), 0);
  orbits.plan({.spacing = spacing, .stops = blocks * block_samples});
  scout.solver.run(orbits);
  std::vector<double> means(blocks);
  for (int stop = 0; stop < orbits.recorded(0); ++stop) {
    means[stop / block_samples] +=
        scout.field.divergence(inputs_at(scout.section.system(), start, orbits.sample(0, stop))) /
        block_samples;
  }
  const Estimate estimate = estimate_mean(means);
  return orbits.status(0) == Status::ok && estimate.mean + 4 * estimate.error < -1e-8 / spacing;
}

/// From pairs of close orbits whose gap is restored once a return (Benettin et al., 1976).
Estimate largest_exponent(const Scout& scout, const std::vector<Course>& members) {
  constexpr int settling = 32;
  constexpr int rounds = 256;
  const Space& space = scout.space();
  const double interval =
      members[0].start.period > 0 ? members[0].start.period : return_time(members[0].track);
  const double gap =
      std::max(1e-7, 0.01 * std::sqrt(scout.accuracy())) * space.scale(members[0].track.back());
  std::vector<Start> starts;
  for (std::size_t i = 0; i < ensemble; ++i) {
    starts.push_back(scout.course_from(members[i / 2], members[i / 2].track.back()).start);
    for (int state = 0; i % 2 == 1 && state < space.states(); ++state) {
      starts[i].state[state] += gap / (1 + state);
    }
  }
  std::vector<double> exponents(ensemble / 2);
  for (int round = 0; round < settling + rounds; ++round) {
    Orbits orbits = launch_all(scout.solver, {starts, {}});
    orbits.plan({.from = interval});
    scout.solver.run(orbits);
    for (std::size_t i = 0; i < ensemble && orbits.recorded(i) + orbits.recorded(i + 1) == 2;
         i += 2) {
      std::vector<double>& first = starts[i].state;
      std::vector<double>& second = starts[i + 1].state;
      std::copy_n(orbits.sample(i, 0).variables(), first.size(), first.begin());
      const double* parted = orbits.sample(i + 1, 0).variables();
      const double growth = std::max(space.distance(first.data(), parted) / gap, 1e-12);
      for (int state = 0; state < space.states(); ++state) {
        second[state] =
            first[state] + space.difference(state, parted[state], first[state]) / growth;
      }
      exponents[i / 2] += round < settling ? 0 : compute(Op::log, growth) / (rounds * interval);
    }
  }
  // On a torus the gap swells and shrinks by a few times, without any exponent.
  Estimate estimate = estimate_mean(exponents);
  estimate.error = std::max(estimate.error, 0.25 / (rounds * interval));
  return estimate;
}

std::optional<Cells> fit_cells(const Space& space, const std::vector<Course>& members) {
  std::array<std::vector<double>, 2> halves;
  for (const Course& member : members) {
    const std::size_t settling = member.track.size() / 16;
    for (std::size_t i = settling; i < member.track.size(); ++i) {
      std::vector<double>& half = halves[2 * i < member.track.size() + settling ? 0 : 1];
      half.insert(half.end(), member.track[i], member.track[i] + space.states());
    }
  }
  return Cells::fit(space.states(), halves[0], halves[1]);
}

/// Probes from two cells away must come back, unlike those beside one of a family of tori. Any
/// that leave show how long an orbit can stay in the cells without belonging there.
bool draws_in(const Scout& scout, const Course& founder, Attractor& attractor) {
  std::size_t returned = 0;
  for (const Course& probe :
       run_for(scout, scatter(scout, founder, 2 * attractor.cells.size()), probe_returns)) {
    if (ends_in(attractor, probe)) {
      ++returned;
    } else {
      attractor.stay = std::max(attractor.stay, 2 * longest_stay(attractor.cells, probe.track));
    }
  }
  return 4 * returned >= ensemble;
}

void describe(const Scout& scout, const std::vector<Course>& members, Attractor& attractor) {
  const Space& space = scout.space();
  attractor.winding.assign(space.angles().size(), 0);
  for (const Course& member : members) {
    const Track& track = member.track;
    for (std::size_t a = 0; a < space.angles().size(); ++a) {
      attractor.winding[a] += turns_between(space, track[0], track.back(), a) /
                              static_cast<double>((track.size() - 1) * ensemble);
    }
  }
  for (std::size_t i = 0; i < kept_points; ++i) {
    const double* point = members[i % ensemble].track.back(i / ensemble * 37);
    attractor.points.insert(attractor.points.end(), point, point + space.states());
  }
  const Estimate exponent = largest_exponent(scout, members);
  attractor.lyapunov = exponent.mean;
  attractor.kind =
      exponent.mean > 4 * exponent.error ? Attractor::Kind::chaos : Attractor::Kind::torus;
}

}  // namespace

int longest_stay(const Cells& cells, const Track& track) {
  int longest = 0;
  int score = 0;
  for (std::size_t i = 0; i < track.size(); ++i) {
    score = next_score(score, cells.contains(track[i]));
    longest = std::max(longest, score);
  }
  return longest;
}

bool ends_in(const Attractor& attractor, const Course& course) {
  if (course.fate == Course::Fate::failed || course.choice != attractor.choice ||
      course.track.size() < least_track) {
    return false;
  }
  std::size_t inside = 0;
  for (std::size_t i = 0; i < least_track; ++i) {
    inside += attractor.cells.contains(course.track.back(i)) ? 1 : 0;
  }
  return 4 * inside >= 3 * least_track;
}

std::optional<Attractor> find_aperiodic(const Scout& scout, const Course& founder,
                                        std::vector<Attractor>& leaked) {
  if (founder.fate == Course::Fate::failed || founder.track.size() < least_track ||
      !contracts(scout, founder)) {
    return std::nullopt;
  }
  const double nudge =
      std::max(1e-7, 10 * scout.accuracy()) * scout.space().scale(founder.track.back());
  const std::vector<Course> members =
      run_for(scout, scatter(scout, founder, nudge), ensemble_returns);
  std::vector<std::size_t> all(members.size());
  std::iota(all.begin(), all.end(), 0);
  bool leaks = std::ranges::any_of(members, [&](const Course& member) {
    return !member.moving() || member.choice != founder.choice ||
           member.track.size() < ensemble_returns / 2;
  });
  for (Find& find : find_periodic(scout, members, all)) {
    const double* end = members[find.course].last.data();
    leaks = leaks || find.attractor.distance(scout.space(), end) < 1e-3 * scout.space().scale(end);
    leaked.push_back(std::move(find.attractor));
  }
  std::optional<Cells> cells = leaks ? std::nullopt : fit_cells(scout.space(), members);
  if (!cells) {
    return std::nullopt;
  }
  Attractor attractor{.choice = founder.choice, .cells = std::move(*cells), .stay = least_stay};
  if (!draws_in(scout, founder, attractor)) {
    return std::nullopt;
  }
  describe(scout, members, attractor);
  return attractor;
}

}  // namespace chaosweep
