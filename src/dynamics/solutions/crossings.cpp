#include "dynamics/solutions/crossings.hpp"
#include "dynamics/solutions/mesh.hpp"

namespace chaosweep {
namespace {

/// Each segment runs on a little, since rounding may put a crossing on either side of a node.
std::vector<std::pair<double, Vector>> crossings_of(Shooting& shooting, const Solution& solution,
                                                    int surface) {
  constexpr int most_in_segment = 64;
  const PoincareSection& section = shooting.model().section;
  const Integrator& integrator = shooting.integrator();
  const bool strobed = section.kind() == PoincareSection::Kind::stroboscopic;
  const Clock& clock = solution.initial.clock;
  const double margin = 1e-6 * clock.count({solution.time()});
  std::vector<std::pair<double, Vector>> found;
  if (section.drifts(surface)) {
    return found;
  }
  Orbits orbits;
  InitialCondition start;
  double reached = 0;
  for (int k = 0; k < solution.nodes(); reached += solution.length(k++).amount) {
    const double length = solution.length(k).amount;
    const double wait = strobed ? std::ceil(solution.phases[k]) - solution.phases[k] : 0;
    if (strobed && wait == 0 && length <= 1) {
      found.emplace_back(reached, Vector(solution.node(k), solution.node(k) + solution.states()));
    } else if (wait < length) {
      solution.start_at(k, start);
      section.select_surface(surface, start);
      integrator.flow.launch(orbits, start, shooting.limits(solution), k);
      orbits.plan(orbits.size() - 1,
                  strobed ? even_samples(clock.ticks(wait), clock.ticks(1),
                                         static_cast<int>(std::ceil(length - wait)))
                          : crossings_until(clock.ticks(length + margin), most_in_segment));
    }
  }
  integrator.run(orbits);
  reached = 0;
  for (std::size_t i = 0, k = 0; i < orbits.size(); ++i) {
    for (; k < orbits.tags[i]; ++k) {
      reached += solution.length(static_cast<int>(k)).amount;
    }
    for (int stop = 0; stop < orbits.recorded(i); ++stop) {
      if (const Sample sample = orbits.sample(i, stop); section.is_return(sample)) {
        found.emplace_back(reached + clock.count({sample.time()}),
                           Vector(sample.variables(), sample.variables() + solution.states()));
      }
    }
  }
  std::ranges::sort(found);
  const auto coincide = [&](const auto& a, const auto& b) {
    return b.first - a.first < 2 * margin;
  };
  found.erase(std::unique(found.begin(), found.end(), coincide), found.end());
  if (found.size() > 1 &&
      found.back().first > found[0].first + clock.count({solution.time()}) - 2 * margin) {
    found.pop_back();
  }
  return found;
}

}  // namespace

Vector section_points_of(Shooting& shooting, const Solution& solution) {
  const PoincareSection& section = shooting.model().section;
  const StateSpace& space = section.space();
  std::vector<std::pair<double, Vector>> found{{0, solution.values}};
  if (solution.kind != Solution::Kind::rest) {
    found = crossings_of(shooting, solution, 0);
  }
  if (found.empty() && section.kind() == PoincareSection::Kind::automatic) {
    // It chooses another surface from what the angles do in a few turns.
    const std::optional<StateRanges> ranges = shooting.ranges(solution);
    const Vector origin(SectionPoints(space).stride());
    Vector later = origin;
    for (const int angle : space.angles()) {
      later[angle] = ranges ? 2 * ranges->advance[angle] : 0;
    }
    for (int surface = 0, tried = 0; found.empty() && surface >= 0 && tried < space.states();
         ++tried) {
      surface = section.next_surface(surface, origin.data(), later.data());
      found = surface < 0 ? found : crossings_of(shooting, solution, surface);
    }
  }
  Vector points;
  for (auto& [time, point] : found) {
    shooting.model().projection.remove_drift(point.data());
    space.wrap(point.data());
    points.insert(points.end(), point.begin(), point.end());
  }
  return points;
}

Path path_of(const ShootingModel& model, const Solved& solved) {
  const auto& [solution, linearisation, stability] = solved;
  constexpr double most_growth = 1e4;
  const Clock& clock = solution.initial.clock;
  const int size = solution.states();
  Path path{solution.time(), {}, {}};
  double time = solution.phases.empty() ? 0 : solution.phases[0] * clock.period();
  Matrix joined;
  int first = 0;
  for (int k = 0; k < solution.nodes(); time += clock.time(solution.length(k++))) {
    const Matrix own = linearisation.system.jacobian(k, size);
    joined = k > 0 ? product(own, joined, size) : own;
    if (k == 0 || model.problem.model.is_map() ||
        std::max(largest_entry(joined), speed_ratio(linearisation, first, k + 1)) > most_growth) {
      first = k;
      path.times.push_back(time);
      path.states.insert(path.states.end(), solution.node(k), solution.node(k) + size);
      joined = own;
    }
  }
  return path;
}

Solution solution_of(const Path& path, const InitialCondition& initial) {
  const Clock& clock = initial.clock;
  Solution solution{.initial = initial, .values = path.states, .steps = HUGE_VAL};
  if (path.time == 0) {
    return solution;
  }
  solution.kind = clock.driven() ? Solution::Kind::driven : Solution::Kind::undriven;
  solution.periods =
      clock.driven() ? static_cast<int>(std::floor(clock.count({path.time}) + 0.5)) : 0;
  solution.values.clear();
  for (std::size_t k = 0; k < path.times.size(); ++k) {
    const double* state = &path.states[k * solution.states()];
    solution.values.insert(solution.values.end(), state, state + solution.states());
    if (clock.driven()) {
      solution.phases.push_back(clock.count({path.times[k]}));
    } else {
      solution.values.push_back(compute(
          Op::log, path.times[k] - (k > 0 ? path.times[k - 1] : path.times.back() - path.time)));
    }
  }
  return solution;
}

}  // namespace chaosweep
