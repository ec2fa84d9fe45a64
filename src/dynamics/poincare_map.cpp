#include "dynamics/poincare_map.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

/// How far the neighbours of a shot lie on either side of it.
double difference_step(const PoincareMap& map, const Shot& shot) {
  return std::max(1e-6, 0.1 * std::sqrt(map.accuracy())) *
         map.space().scale(shot.initial.state.data());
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
  const double step = difference_step(map, shot);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      image.jacobian.push_back(
          space.difference(row, ends[2 * column + 1][row], ends[2 * column + 2][row]) / (2 * step));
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
    const double step = difference_step(*this, shot);
    for (int i = -1; i + 1 < each; ++i) {
      InitialCondition initial = shot.initial;
      if (i >= 0) {
        initial.state[i / 2] += i % 2 == 0 ? step : -step;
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
