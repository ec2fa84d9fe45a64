#include "dynamics/cycles.hpp"

#include <algorithm>

#include "dynamics/newton.hpp"
#include "dynamics/recurrence.hpp"

namespace chaosweep {
namespace {

/// One step towards P(x) = x, which solves (I - P') s = P(x) - x.
void step_to_fixed_point(const StateSpace& space, const Image& image, Newton& newton) {
  const int size = space.states();
  Matrix shifted;
  std::vector<double> residual;
  for (int row = 0; row < size; ++row) {
    residual.push_back(
        space.difference(row, image.points.back(), image.points[0], newton.scales().data()));
    for (int column = 0; column < size; ++column) {
      shifted.push_back((row == column ? 1 : 0) - image.jacobian[row * size + column]);
    }
  }
  newton.step(shifted, residual);
}

/// A shot from the orbit's last point. On a surface, the dead time is a quarter of the shortest of
/// the last return times.
Shot shot_from(const PoincareSection& section, const SectionOrbit& orbit, int period,
               const Scales& scales) {
  const SectionPoints& points = orbit.points;
  double shortest = HUGE_VAL;
  for (std::size_t i = points.size() - period; i < points.size(); ++i) {
    shortest = std::min(shortest, points.time(i) - points.time(i - 1));
  }
  const bool strobed = section.kind() == PoincareSection::Kind::stroboscopic;
  const Clock& clock = orbit.initial.clock;
  const double time = points.time(points.size() - 1) - points.time(points.size() - 1 - period);
  Shot shot{orbit.initial, orbit.limits_for(time), period,
            strobed ? clock.ticks(1) : clock.in_ticks({shortest / 4}), scales};
  shot.initial.move_to(points.back(), Origin::section);
  return shot;
}

}  // namespace

double Cycle::distance(const StateSpace& space, const double* point) const {
  double least = HUGE_VAL;
  for (int i = 0; i < period(); ++i) {
    least = std::min(least, space.distance(points[i], point, scales.data()));
  }
  return least;
}

bool Cycle::attracts(double accuracy) const {
  // The margin is the error of the finite differences: a neutral multiplier of 1 must not pass.
  return multipliers.radius() < 1 - std::max(1e-5, std::sqrt(accuracy));
}

bool Cycle::is_prime(const StateSpace& space, double accuracy) const {
  const double same = section_noise(accuracy);
  for (int divisor = 1; divisor < period(); ++divisor) {
    if (period() % divisor == 0 &&
        space.distance(points[0], points[divisor], scales.data()) < same) {
      return false;
    }
  }
  return true;
}

std::vector<std::optional<Cycle>> find_cycles(const PoincareMap& map,
                                              std::span<const Shot> guesses) {
  const StateSpace& space = map.space();
  const Newton::Criteria criteria{
      .tolerance = std::max(1e-8, 10 * map.accuracy()), .max_iterations = 12, .max_step = 2};
  std::vector<Newton> searches;
  std::vector<std::vector<double>> totals;
  std::vector<std::size_t> running;
  for (const Shot& guess : guesses) {
    running.push_back(searches.size());
    searches.emplace_back(space, guess.initial.state, guess.scales, criteria);
    totals.push_back(
        map.field().conserved_totals(guess.initial, guess.initial.state.data(), guess.scales));
  }
  std::vector<std::optional<Cycle>> cycles(guesses.size());
  while (!running.empty()) {
    std::vector<Shot> shots;
    shots.reserve(running.size());
    for (const std::size_t i : running) {
      shots.emplace_back(guesses[i]).initial.state = searches[i].point();
    }
    std::vector<std::optional<Image>> images = map.images(shots);
    for (std::size_t shot = 0; const std::size_t i : running) {
      std::optional<Image>& image = images[shot++];
      if (!image) {
        searches[i].give_up();
        continue;
      }
      deflate(image->jacobian, space.states(), totals[i], 1);
      step_to_fixed_point(space, *image, searches[i]);
      if (searches[i].state() == Newton::State::converged) {
        cycles[i] = Cycle{std::move(image->points), spectrum_of(image->jacobian, space.states()),
                          guesses[i].scales};
      }
    }
    std::erase_if(running, [&](std::size_t i) { return !searches[i].running(); });
  }
  return cycles;
}

std::vector<std::optional<Cycle>> find_attracting_cycles(const PoincareMap& map,
                                                         std::span<const SectionOrbit> orbits,
                                                         std::span<const CycleGuess> guesses) {
  std::vector<std::optional<Cycle>> attracting(guesses.size());
  if (guesses.empty() || !map.section.defines_map()) {
    return attracting;
  }
  std::vector<Shot> shots;
  std::vector<std::size_t> guess_of;
  for (std::size_t g = 0; g < guesses.size(); ++g) {
    const SectionOrbit& orbit = orbits[guesses[g].orbit];
    for (const int period :
         likely_periods({map.space(), guesses[g].scales}, orbit.points, guesses[g].candidate)) {
      shots.push_back(shot_from(map.section, orbit, period, guesses[g].scales));
      guess_of.push_back(g);
    }
  }
  for (std::size_t shot = 0; std::optional<Cycle> & cycle : find_cycles(map, shots)) {
    // A shot with a shorter period may land on another attractor, so the nearest one counts.
    const double* start = shots[shot].initial.state.data();
    std::optional<Cycle>& best = attracting[guess_of[shot++]];
    if (cycle && cycle->attracts(map.accuracy()) && cycle->is_prime(map.space(), map.accuracy()) &&
        (!best || 2 * cycle->distance(map.space(), start) < best->distance(map.space(), start))) {
      best = std::move(cycle);
    }
  }
  return attracting;
}

}  // namespace chaosweep
