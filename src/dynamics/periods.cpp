#include "dynamics/periods.hpp"

#include <algorithm>
#include <array>

#include "dynamics/cycles.hpp"
#include "dynamics/recurrence.hpp"

namespace chaosweep {
namespace {

/// An undecided orbit gets this many more returns, then twice as many, and so on up to the last.
constexpr int first_extension = 256;
constexpr int last_extension = 8192;

/// Whether the distance to the cycle falls at half its Floquet rate or more, from each third of the
/// points to the next, and ends below 5% of the scale. For an orbit that converges to a
/// neighbouring attractor it levels off instead.
bool approaches(const StateSpace& space, const SectionPoints& points, const Cycle& cycle) {
  const std::size_t third = points.size() / 3;
  std::array<double, 3> distances{};  // The latest first.
  for (std::size_t i = 0; i < 3 * third; ++i) {
    distances[i / third] = std::max(distances[i / third], cycle.distance(space, points.back(i)));
  }
  const double expected = compute(Op::pow, cycle.multipliers.radius(),
                                  0.5 * static_cast<double>(third) / cycle.period());
  return distances[0] <= expected * distances[1] && distances[1] <= expected * distances[2] &&
         distances[0] < 0.05 * space.scale(points.back());
}

/// Gives its period to each orbit that has reached, or approaches, the cycle found from it.
void confirm(const PoincareMap& map, std::span<SectionOrbit> orbits,
             const std::vector<CycleGuess>& guesses, std::vector<Period>& periods) {
  const StateSpace& space = map.space();
  for (std::size_t g = 0;
       const std::optional<Cycle>& cycle : find_attracting_cycles(map, orbits, guesses)) {
    const std::size_t i = guesses[g++].orbit;
    const SectionPoints& points = orbits[i].points;
    const double reached = std::max(1e-8, 100 * map.accuracy()) * space.scale(points.back());
    if (cycle &&
        (cycle->distance(space, points.back()) < reached || approaches(space, points, *cycle))) {
      periods[i] = {cycle->period(), winding_numbers(space, cycle->points, cycle->period())};
      orbits[i].state = SectionOrbit::State::released;
    }
  }
}

}  // namespace

std::vector<Period> find_periods(const PoincareMap& map, ReturnIterator& iterator, int max_period) {
  const StateSpace& space = map.space();
  std::vector<SectionOrbit>& orbits = iterator.orbits;
  std::vector<Period> periods(orbits.size());
  for (int extension = first_extension;; extension *= 2) {
    std::vector<CycleGuess> guesses;
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      if (!orbits[i].running()) {
        continue;
      }
      const Recurrence found = find_recurrence(space, orbits[i].points, max_period, map.accuracy());
      if (found.period > 0) {
        periods[i] = {found.period, winding_numbers(space, orbits[i].points, found.period)};
      } else if (found.candidate > 0) {
        guesses.push_back({i, found.candidate});
      }
      if (!found.changing) {
        orbits[i].state = SectionOrbit::State::released;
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
          orbit.running() ? std::max<std::size_t>(extension, recurrence_window(max_period)) : 1);
    }
  }
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    if (orbits[i].state == SectionOrbit::State::at_rest) {
      periods[i] = {1, std::vector<double>(space.angles().size())};
    }
  }
  return periods;
}

}  // namespace chaosweep
