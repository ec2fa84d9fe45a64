#include "dynamics/periods.hpp"

#include <algorithm>
#include <array>

#include "dynamics/cycles.hpp"
#include "dynamics/recurrence.hpp"
#include "dynamics/slow_decay.hpp"

namespace chaosweep {
namespace {

/// An undecided orbit gets this many more returns, then twice as many, and so on.
constexpr int first_extension = 256;

/// Whether the points close in on an attractor at half its rate or more, from their first third to
/// the second and from that to the last. An orbit that is bound for a neighbouring attractor levels
/// off instead. `log_multiplier` is for one return.
bool approaches(const SectionPoints& points, double log_multiplier,
                const std::function<double(const double*)>& distance) {
  const std::size_t third = points.size() / 3;
  std::array<double, 3> distances{};  // The latest first.
  for (std::size_t i = 0; i < 3 * third; ++i) {
    distances[i / third] = std::max(distances[i / third], distance(points.back(i)));
  }
  const double expected = compute(Op::exp, 0.5 * static_cast<double>(third) * log_multiplier);
  return distances[0] <= expected * distances[1] && distances[1] <= expected * distances[2] &&
         distances[0] < 0.05;
}

Period rest_period(const StateSpace& space) {
  return {1, std::vector<double>(space.angles().size()), true};
}

/// Whether an orbit spirals into a rest point, so that its returns converge to no cycle.
bool spirals_in(const PoincareMap& map, const SectionOrbit& orbit, const Scales& scales) {
  const std::optional<RestPoint> rest = approached_rest_point(map, orbit, scales);
  return rest && rest->attracts() &&
         map.field().speed(orbit.initial, rest->state.data(), scales) < 1e-6 &&
         approaches(orbit.points, rest->eigenvalues.abscissa() * orbit.return_time,
                    [&](const double* point) {
                      return map.space().distance(point, rest->state.data(), scales.data());
                    });
}

/// Gives its period to each orbit that has reached, or approaches, the cycle found from it.
void confirm(const PoincareMap& map, std::span<SectionOrbit> orbits,
             const std::vector<CycleGuess>& guesses, std::vector<Period>& periods) {
  const StateSpace& space = map.space();
  for (std::size_t g = 0;
       const std::optional<Cycle>& cycle : find_attracting_cycles(map, orbits, guesses)) {
    SectionOrbit& orbit = orbits[guesses[g].orbit];
    Period& period = periods[guesses[g++].orbit];
    const auto distance = [&](const double* point) { return cycle->distance(space, point); };
    if (cycle &&
        (distance(orbit.points.back()) < section_noise(map.accuracy()) ||
         approaches(orbit.points, compute(Op::log, cycle->multipliers.radius()) / cycle->period(),
                    distance))) {
      period = {cycle->period(), winding_numbers(space, cycle->points, cycle->period()),
                cycle->period() == 1 &&
                    map.field().speed(orbit.initial, cycle->points[0], cycle->scales) < 1e-6};
      orbit.state = SectionOrbit::State::released;
    }
  }
}

/// Judges an orbit by its points alone. Returns the candidate that Newton's method should try, or
/// 0.
int judge(const PoincareMap& map, SectionOrbit& orbit, const Scales& scales, int max_period,
          Period& period) {
  const double frequency = map.section.defines_map()
                               ? 0
                               : map.field().forcing_frequency(orbit.initial, orbit.last.data());
  const Recurrence found =
      find_recurrence({map.space(), scales, frequency}, orbit.points, max_period, map.accuracy());
  if (found.period > 0) {
    period = {found.period, winding_numbers(map.space(), orbit.points, found.period),
              found.period == 1 && is_at_rest(map, orbit, scales)};
  } else if (found.candidate > 0 && spirals_in(map, orbit, scales)) {
    period = rest_period(map.space());
  }
  if (!found.changing || period.length > 0) {
    orbit.state = SectionOrbit::State::released;
  }
  return period.length > 0 ? 0 : found.candidate;
}

}  // namespace

std::vector<Period> find_periods(const PoincareMap& map, ReturnIterator& iterator, int max_period,
                                 int last_extension) {
  std::vector<SectionOrbit>& orbits = iterator.orbits;
  std::vector<Period> periods(orbits.size());
  for (int extension = first_extension;; extension *= 2) {
    std::vector<CycleGuess> guesses;
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      if (!orbits[i].running()) {
        continue;
      }
      Scales scales = scales_of(map.field(), orbits[i]);
      if (const int candidate = judge(map, orbits[i], scales, max_period, periods[i]);
          candidate > 0) {
        guesses.push_back({i, std::move(scales), candidate});
      }
    }
    confirm(map, orbits, guesses, periods);
    bool running = extension <= last_extension;
    for (int done = 0; running && done < extension; done += longest_segment) {
      running = iterator.advance(std::min(extension, longest_segment));
    }
    if (!running) {
      break;
    }
    for (SectionOrbit& orbit : orbits) {
      orbit.points.keep_last(
          std::max<std::size_t>(orbit.running() ? extension : 0, recurrence_window(max_period)));
    }
  }
  bring_to_rest(map, orbits, [&](const SectionOrbit& orbit) {
    return periods[&orbit - orbits.data()].length == 0 && orbit.points.size() > 1 &&
           orbit.state != SectionOrbit::State::at_rest &&
           (orbit.status == Status::ok || orbit.status == Status::section_not_reached);
  });
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    if (orbits[i].state == SectionOrbit::State::at_rest) {
      periods[i] = rest_period(map.space());
    }
  }
  return periods;
}

}  // namespace chaosweep
