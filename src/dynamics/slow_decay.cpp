#include "dynamics/slow_decay.hpp"

#include <array>

namespace chaosweep {
namespace {

constexpr std::int64_t approach_steps = 1 << 19;
constexpr int most_doublings = 40;
/// An orbit is given up after this many doublings in a row that bring it no closer.
constexpr int most_idle_doublings = 8;
/// The distance is the largest of this many samples, since the orbit may spiral.
constexpr int samples_per_doubling = 8;
/// An orbit that is already close need only halve its distance, and a closer one not move away.
constexpr double close = 1e-3;
constexpr double indistinct = 1e-6;

}  // namespace

std::vector<char> converge(const PoincareMap& map, std::span<const Approach> approaches) {
  const auto distance = [&](std::size_t i, const double* point) {
    return map.space().distance(point, approaches[i].rest_point.data(),
                                approaches[i].scales.data());
  };
  Orbits orbits;
  std::vector<double> nearest(approaches.size(), HUGE_VAL);
  std::vector<int> idle(approaches.size());
  std::vector<char> converged(approaches.size());
  for (std::size_t i = 0; i < approaches.size(); ++i) {
    map.integrator.flow.launch(orbits, approaches[i].initial, {HUGE_VAL, approach_steps}, i);
  }
  for (int doubling = 0; doubling < most_doublings; ++doubling) {
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      const double from = std::ldexp(approaches[i].time, doubling);
      const bool goes_on = converged[i] == 0 && idle[i] < most_idle_doublings;
      orbits.plan(i, goes_on ? even_samples({from}, {from / (samples_per_doubling + 0.618)},
                                            samples_per_doubling)
                             : no_segment);
    }
    map.integrator.run(orbits);
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      double farthest = 0;
      for (int stop = 0; stop < orbits.recorded(i); ++stop) {
        farthest = std::max(farthest, distance(i, orbits.sample(i, stop).variables()));
      }
      if (orbits.recorded(i) == samples_per_doubling) {
        const double first = distance(i, approaches[i].initial.state.data());
        converged[i] = farthest <= std::max({first / 16, std::min(first / 2, close),
                                             std::min(first, indistinct)})
                           ? 1
                           : 0;
        idle[i] = farthest < 0.95 * nearest[i] ? 0 : idle[i] + 1;
        nearest[i] = std::min(nearest[i], farthest);
      }
    }
  }
  return converged;
}

std::optional<RestPoint> approached_rest_point(const PoincareMap& map, const SectionOrbit& orbit,
                                               const Scales& scales) {
  if (orbit.initial.clock.driven() || !map.section.defines_map()) {
    return std::nullopt;
  }
  std::optional<RestPoint> rest = map.field().rest_point(orbit.initial, orbit.last.data(), scales);
  if (!rest || rest->repels()) {
    return std::nullopt;
  }
  const auto distance = [&](const double* point) {
    return map.space().distance(point, rest->state.data(), scales.data());
  };
  const SectionPoints& points = orbit.points;
  std::array<double, 3> farthest{};  // In each third of the points, the latest first.
  for (std::size_t i = 0, third = points.size() / 3; i < 3 * third; ++i) {
    farthest[i / third] = std::max(farthest[i / third], distance(points.back(i)));
  }
  const bool closes_in =
      points.size() < 3 ? distance(orbit.last.data()) < 0.5 * distance(orbit.origin().state.data())
                        : farthest[0] < 0.995 * farthest[1] && farthest[1] < 0.995 * farthest[2];
  return closes_in ? rest : std::nullopt;
}

void bring_to_rest(const PoincareMap& map, std::span<SectionOrbit> orbits,
                   const std::function<bool(const SectionOrbit&)>& chosen) {
  std::vector<Approach> approaches;
  std::vector<SectionOrbit*> tried;
  for (SectionOrbit& orbit : orbits) {
    if (!chosen(orbit)) {
      continue;
    }
    Scales scales = first_scales(map.field(), orbit);
    if (std::optional<RestPoint> rest = approached_rest_point(map, orbit, scales)) {
      Approach& approach = approaches.emplace_back(Approach{
          orbit.initial, orbit.last.back() / 4, std::move(rest->state), std::move(scales)});
      approach.initial.move_to(orbit.last.data());
      tried.push_back(&orbit);
    }
  }
  const std::vector<char> converged = converge(map, approaches);
  for (std::size_t i = 0; i < tried.size(); ++i) {
    if (converged[i] != 0) {
      tried[i]->state = SectionOrbit::State::at_rest;
      tried[i]->status = Status::ok;
      std::ranges::copy(approaches[i].rest_point, tried[i]->last.begin());
    }
  }
}

}  // namespace chaosweep
