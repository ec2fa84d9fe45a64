#include "dynamics/poincare_map.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

/// How far the neighbours of a shot lie on either side of it.
/// A population in a trough is moved by a part of its present size.
std::vector<double> difference_steps(const PoincareMap& map, const Shot& shot) {
  std::vector<double> steps =
      map.field().scales().at(shot.initial, shot.initial.state.data()).scales;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = std::max(1e-6, 0.1 * std::sqrt(map.accuracy())) *
               (steps[i] > 1e-100 * shot.scales[i] ? std::min(steps[i], shot.scales[i])
                                                   : 1e-6 * shot.scales[i]);
  }
  return steps;
}

/// The orbits from `first` on are the shot's, and then a pair of neighbours along each state.
std::optional<Image> image_of(const PoincareMap& map, const Shot& shot, const Orbits& orbits,
                              std::size_t first) {
  const StateSpace& space = map.space();
  const int size = space.states();
  SectionPoints ends(space);
  std::vector<double> point(ends.stride());
  for (int i = 0; i <= 2 * size; ++i) {
    if (orbits.recorded(first + i) != shot.returns ||
        !map.section.is_return(orbits.sample(first + i, shot.returns - 1))) {
      return std::nullopt;
    }
    map.section.read(orbits.sample(first + i, shot.returns - 1), point.data());
    ends.add(point.data());
  }

  Image image{SectionPoints(space), {}};
  const std::vector<double> steps = difference_steps(map, shot);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      image.jacobian.push_back(
          space.difference(row, ends[2 * column + 1], ends[2 * column + 2], shot.scales.data()) *
          shot.scales[column] / (2 * steps[column]));
    }
  }
  std::fill(std::ranges::copy(shot.initial.state, point.begin()).out, point.end(), 0);
  image.points.add(point.data());
  for (int stop = 0; stop < shot.returns; ++stop) {
    map.section.read(orbits.sample(first, stop), point.data());
    image.points.add(point.data());
  }
  return image;
}

}  // namespace

std::vector<std::optional<Image>> PoincareMap::images(std::span<const Shot> shots) const {
  const int each = 2 * space().states() + 1;
  Orbits orbits;
  for (const Shot& shot : shots) {
    const std::vector<double> steps = difference_steps(*this, shot);
    for (int i = -1; i + 1 < each; ++i) {
      InitialCondition initial = shot.initial;
      if (i >= 0) {
        initial.state[i / 2] += i % 2 == 0 ? steps[i / 2] : -steps[i / 2];
      }
      integrator.flow.launch(orbits, initial, shot.limits, 0);
      orbits.plan(orbits.size() - 1, section.first_returns(initial, shot.dead_time, shot.returns));
    }
  }
  integrator.run(orbits);
  std::vector<std::optional<Image>> found;
  found.reserve(shots.size());
  for (const Shot& shot : shots) {
    found.push_back(image_of(*this, shot, orbits, found.size() * each));
  }
  return found;
}

}  // namespace chaosweep
