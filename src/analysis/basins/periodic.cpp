// Rest points and cycles: finding them, and how near is near enough.
#include <algorithm>
#include <cmath>

#include "analysis/basins/scout.hpp"
#include "analysis/section/cycles.hpp"
#include "analysis/section/recurrence.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

constexpr int probes = 64;
/// Probes start between one and this many radii away.
constexpr double probe_reach = 3;
constexpr double least_radius = 1e-7;

Attractor as_attractor(const Space& space, const Cycle& cycle, const Course& course) {
  const double exponent = compute(Op::log, std::max(cycle.multiplier, 1e-300)) / cycle.time();
  // Along an undriven cycle nothing grows or shrinks.
  Attractor attractor{.kind = Attractor::Kind::cycle,
                      .period = cycle.period(),
                      .choice = course.choice,
                      .lyapunov = course.start.period > 0 ? exponent : 0,
                      .decay = -exponent};
  for (std::size_t a = 0; a < space.angles().size(); ++a) {
    attractor.winding.push_back(cycle.winding(space, a));
  }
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

bool all_fall_in(const Scout& scout, const Course& found_by, const Attractor& attractor,
                 double radius) {
  const Space& space = scout.space();
  Random random(1);
  std::vector<Course> courses;
  for (int i = 0; i < probes; ++i) {
    Course& probe = courses.emplace_back(
        scout.course_from(found_by, attractor.point(space, i % attractor.period)));
    const double reach = radius * random.between(1, probe_reach);
    const std::int64_t face = random.below(space.states());
    for (int state = 0; state < space.states(); ++state) {
      const double along = random.between(-1, 1);
      probe.start.state[state] += reach * (state == face ? std::copysign(1, along) : along);
    }
    probe.limit = found_by.limit;
    probe.glance = probe.start.period > 0 ? 0 : 1 / attractor.decay;
  }
  // A probe that only wanders back after a long excursion shows that the ball holds a boundary.
  const double deadline = 12 / attractor.decay;
  const int grace = 3 * attractor.period + 2;
  Returns returns(scout.section, scout.solver, std::move(courses));
  int fallen = 0;
  bool strayed = false;
  const auto visit = [&](std::size_t i, const double* point, bool crossing) {
    const Course& probe = returns.courses[i];
    const bool shown = crossing || attractor.kind == Attractor::Kind::rest;
    if (shown && probe.last.back() > 0 && attractor.distance(space, point) < radius / 16) {
      ++fallen;
      return true;
    }
    strayed = strayed || (probe.last.back() > deadline &&
                          (probe.count > grace || attractor.kind == Attractor::Kind::rest));
    return false;
  };
  for (int count = 8; !strayed && returns.advance(count, visit);) {
    count = std::min(2 * count, 256);
  }
  return fallen == probes && !strayed;
}

}  // namespace

std::vector<Find> find_periodic(const Scout& scout, std::span<const Course> courses,
                                std::span<const std::size_t> which) {
  const Space& space = scout.space();
  std::vector<Find> finds;
  std::vector<CycleGuess> guesses;
  for (const std::size_t i : which) {
    const Course& course = courses[i];
    if (course.last.empty() ||
        (course.fate == Course::Fate::failed && course.status != Status::section_not_reached)) {
      continue;
    }
    if (course.start.period == 0) {
      if (std::optional<Attractor> rest =
              scout.field.rest_point(space, course.start, course.last.data())) {
        const bool arrived =
            rest->distance(space, course.last.data()) < 1e-3 * space.scale(course.last.data());
        finds.push_back({i, std::move(*rest)});
        if (arrived) {
          continue;
        }
      }
    }
    const Recurrence found = find_recurrence(space, course.track, longest_cycle, scout.accuracy());
    if (std::max(found.period, found.candidate) > 0) {
      guesses.push_back({&course, std::max(found.period, found.candidate)});
    }
  }
  const std::vector<std::optional<Cycle>> cycles =
      find_stable_cycles(scout.section, scout.solver, guesses);
  for (std::size_t g = 0; g < guesses.size(); ++g) {
    const Course& course = *guesses[g].course;
    // The maxima of a swing that dies away close in on its rest point, which is no cycle.
    const std::optional<Attractor> rest =
        cycles[g] && course.start.period == 0
            ? scout.field.rest_point(space, course.start, cycles[g]->points[0])
            : std::nullopt;
    if (cycles[g] && !(rest && cycles[g]->distance(space, rest->points.data()) <
                                   1e-4 * space.scale(rest->points.data()))) {
      finds.push_back({static_cast<std::size_t>(&course - courses.data()),
                       as_attractor(space, *cycles[g], course)});
    }
  }
  return finds;
}

double confirm_radius(const Scout& scout, const Course& found_by, const Attractor& attractor,
                      double most) {
  const double least =
      std::max(least_radius, 100 * scout.accuracy()) * scout.space().scale(attractor.points.data());
  for (double radius = most; radius > least; radius /= 4) {
    if (all_fall_in(scout, found_by, attractor, radius)) {
      return radius;
    }
  }
  return 0;
}

}  // namespace chaosweep
