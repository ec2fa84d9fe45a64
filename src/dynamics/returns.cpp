#include "dynamics/returns.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace chaosweep {
namespace {

/// An orbit that slows down, or has no other surface left to try, is given this many waits.
constexpr int most_waits = 16;

/// Returns are located from this part of the transient on, for the first sample's return time.
constexpr double last_of_transient = 0.75;

/// The largest size of a state in each quarter of some points, the latest first.
std::array<double, 4> sizes_by_quarter(const StateSpace& space, const SectionPoints& points,
                                       int state) {
  const int from = space.reference(state);
  const std::size_t quarter = std::min<std::size_t>(points.size() / 4, 64);
  std::array<double, 4> sizes{};
  for (std::size_t q = 0; q < sizes.size(); ++q) {
    for (std::size_t i = 0; i < quarter; ++i) {
      const double* point = points.back(q * (points.size() / 4) + i);
      sizes[q] = std::max(sizes[q], std::abs(point[state] - (from < 0 ? 0 : point[from])));
    }
  }
  return sizes;
}

}  // namespace

Scales first_scales(const VectorField& field, const SectionOrbit& orbit) {
  return orbit.grid_scales != nullptr ? *orbit.grid_scales
                                      : field.scales().of_initial(orbit.origin());
}

Scales scales_of(const VectorField& field, const SectionOrbit& orbit, const double* earlier) {
  const StateSpace& space = field.space();
  const double rate = 2 * std::numbers::pi / orbit.return_time;
  Scales scales = field.scales().at(orbit.initial, orbit.last.data(), rate > 0 ? rate : 0).scales;
  Scales first;
  for (int i = 0; i < space.states(); ++i) {
    if (space.is_circular(i) && scales[i] > 0) {
      continue;
    }
    const std::array<double, 4> sizes =
        earlier != nullptr
            ? std::array{std::abs(orbit.last[i]), std::abs(earlier[i]), HUGE_VAL, HUGE_VAL}
            : sizes_by_quarter(space, orbit.points, i);
    scales[i] = std::max(scales[i], earlier != nullptr ? 0 : sizes[0]);
    const bool dying =
        sizes[0] < 0.99 * sizes[1] && sizes[1] < 0.99 * sizes[2] && sizes[2] <= 0.99 * sizes[3];
    const bool rising =
        sizes[0] > sizes[1] && (earlier != nullptr || (sizes[1] > sizes[2] && sizes[2] > sizes[3]));
    // Far down, a state follows the lifts of kernels/troughs.hpp, or stays at the least number.
    if (dying || std::ranges::count(orbit.dying, i) > 0 || (scales[i] < 1e-80 && !rising) ||
        scales[i] == 0) {
      first = first.empty() ? first_scales(field, orbit) : first;
      scales[i] = std::max(scales[i], 0.1 * first[i]);
    }
  }
  return scales;
}

bool is_at_rest(const PoincareMap& map, const SectionOrbit& orbit, const Scales& scales) {
  const double still = std::max(1e-6, 100 * map.accuracy());
  const double speed = map.field().speed(orbit.initial, orbit.last.data(), scales);
  if (orbit.initial.clock.driven() || speed > 100 * still ||
      map.field().is_held(orbit.initial, orbit.last.data())) {
    return speed <= still;
  }
  const std::optional<RestPoint> rest =
      map.field().rest_point(orbit.initial, orbit.last.data(), scales);
  return rest ? map.space().distance(rest->state.data(), orbit.last.data(), scales.data()) <=
                    (rest->attracts() ? 100 : 1) * still
              : speed <= still;
}

Limits SectionOrbit::limits_for(double time) const {
  const double budget = 1e4 + 64 * steps_per_time * time;
  return {limits.bound, budget < static_cast<double>(limits.max_steps)
                            ? static_cast<std::int64_t>(budget)
                            : limits.max_steps};
}

InitialCondition SectionOrbit::origin() const {
  InitialCondition first = initial;
  if (!first_state.empty()) {
    first.move_to(first_state.data(), initial.given_state.empty() ? Origin::job : Origin::orbit);
  }
  return first;
}

void SectionOrbit::reuse(const InitialCondition& from, const Limits& own_limits) {
  SectionOrbit fresh(std::move(initial), own_limits, std::move(points));
  fresh.initial = from;
  fresh.points.keep_last(0);
  fresh.last = std::move(last);
  fresh.last.clear();
  *this = std::move(fresh);
}

ReturnIterator::ReturnIterator(const PoincareMap& map, std::vector<SectionOrbit> launched,
                               const Settling* settling)
    : orbits(std::move(launched)), map_(map), settling_(settling), waiting_(orbits.size()) {
  map.integrator.flow.reserve(queue_, orbits.size());
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    waiting_[i].since = orbits[i].transient;
    launch(i);
  }
}

void ReturnIterator::launch(std::size_t orbit) {
  map_.section.select_surface(orbits[orbit].surface, orbits[orbit].initial);
  map_.integrator.flow.launch(queue_, orbits[orbit].initial, orbits[orbit].limits, orbit);
}

Duration ReturnIterator::first_located(std::size_t orbit) const {
  const Clock& clock = orbits[orbit].initial.clock;
  const Duration transient = orbits[orbit].transient;
  return map_.section.kind() == PoincareSection::Kind::stroboscopic
             ? clock.ticks(clock.ticks_covering(transient))
             : clock.ticks(last_of_transient * clock.count(transient));
}

bool ReturnIterator::advance(int count, const Visitor& visit) {
  return advance([count](const SectionOrbit& /*orbit*/) { return count; }, visit);
}

bool ReturnIterator::advance(const std::function<int(const SectionOrbit&)>& count,
                             const Visitor& visit) {
  bool repeated = false;
  for (std::size_t i = 0; i < laps_.size(); ++i) {
    if (laps_[i] && orbits[i].running()) {
      repeat_lap(i, count(orbits[i]), visit);
      repeated = true;
    }
  }
  std::vector<std::size_t> kept;
  for (std::size_t place = 0; place < queue_.size(); ++place) {
    const std::size_t i = queue_.tags[place];
    if (orbits[i].running() && (laps_.empty() || !laps_[i])) {
      kept.push_back(place);
    }
  }
  queue_.keep(kept);
  if (kept.empty()) {
    return repeated;
  }
  for (std::size_t place = 0; place < queue_.size(); ++place) {
    queue_.plan(place, next_segment(place, count(orbits[queue_.tags[place]])));
  }
  Settling::Outcomes outcomes;
  if (settling_ != nullptr) {
    outcomes = std::exchange(settling_, nullptr)->run(map_.integrator, queue_);
  } else {
    map_.integrator.run(queue_);
  }

  kept.clear();
  std::vector<std::size_t> again;
  for (std::size_t place = 0; place < queue_.size(); ++place) {
    if (take_samples(place, visit)) {
      again.push_back(queue_.tags[place]);
    } else {
      kept.push_back(place);
    }
  }
  run_laps(outcomes);
  queue_.keep(kept);
  for (const std::size_t orbit : again) {
    launch(orbit);
  }
  return true;
}

Segment ReturnIterator::next_segment(std::size_t place, int count) {
  const SectionOrbit& orbit = orbits[queue_.tags[place]];
  const Clock& clock = orbit.initial.clock;
  Waiting& waiting = waiting_[queue_.tags[place]];
  const Duration transient = waiting.first_segment && waiting.surfaces_tried == 0
                                 ? first_located(queue_.tags[place])
                                 : Duration();
  Segment segment = waiting.first_segment
                        ? map_.section.first_returns(orbit.initial, transient, count)
                        : map_.section.next_returns(orbit.initial, queue_.records()[place], count);
  segment.boxes = orbit.boxes.data();
  segment.box_count = static_cast<int>(orbit.boxes.size()) / map_.space().states();
  waiting.first_segment = waiting.first_segment && count == 0;
  segment.until = clock.count(orbit.duration) - clock.count({waiting.launch_time});
  if (segment.watch == Watch::time && count > 0) {
    segment.stops = static_cast<int>(
        std::clamp<double>(std::floor(segment.until) - segment.from + 1, 1, count));
  } else if (orbit.polling_interval.amount > 0) {
    segment.spacing = std::min(clock.count(orbit.polling_interval), segment.spacing);
    segment.continues_after_wait = true;
  }
  return segment;
}

bool ReturnIterator::take_sample(std::size_t index, bool on_section, const Visitor& visit) {
  SectionOrbit& orbit = orbits[index];
  Waiting& waiting = waiting_[index];
  const double now = orbit.last.back();
  if (on_section) {
    orbit.return_time = now - std::exchange(waiting.last_return, now);
  }
  if (map_.section.kind() != PoincareSection::Kind::stroboscopic &&
      now < orbit.initial.clock.time(orbit.transient)) {
    return false;
  }
  if (on_section) {
    orbit.points.add(orbit.last.data());
    ++orbit.returns;
    waiting.since = {now};
    waiting.waits = 0;
  }
  if (visit && visit(index, orbit.last.data(), on_section)) {
    orbit.state = SectionOrbit::State::released;
  }
  return true;
}

bool ReturnIterator::take_samples(std::size_t place, const Visitor& visit) {
  using enum SectionOrbit::State;
  const std::size_t index = queue_.tags[place];
  SectionOrbit& orbit = orbits[index];
  Waiting& waiting = waiting_[index];
  const kernel::Orbit& record = queue_.records()[place];
  orbit.last.resize(orbit.points.stride());
  orbit.points.reserve_more(record.recorded);
  for (int stop = 0; stop < record.recorded && orbit.running(); ++stop) {
    const Sample sample = queue_.sample(place, stop);
    map_.section.read(sample, orbit.last.data());
    const Duration now{orbit.last.back() += waiting.launch_time};
    const bool on_section = map_.section.is_return(sample);
    if (take_sample(index, on_section, visit) && orbit.running() && !on_section &&
        orbit.initial.clock.has_passed(map_.section.wait(orbit.initial), waiting.since, now) &&
        end_wait(orbit, waiting)) {
      return true;
    }
  }
  orbit.steps_per_time = static_cast<double>(record.steps) / queue_.elapsed(place, TimeUnit::time);
  const double until = record.segment.until;
  if (orbit.running() && record.status != Status::ok) {
    orbit.state = failed;
    orbit.status = record.status;
    orbit.unbounded = queue_.is_unbounded(place);
  } else if (orbit.running() &&
             record.last_stop >=
                 (record.segment.watch == Watch::time ? std::floor(until) : until)) {
    orbit.state = out_of_time;
  }
  return false;
}

/// An orbit that does not cross an automatic surface is at rest, is slowing down, or needs another.
bool ReturnIterator::end_wait(SectionOrbit& orbit, Waiting& waiting) const {
  const StateSpace& space = map_.space();
  const double* point = orbit.last.data();
  int surface = -1;
  if (map_.section.kind() == PoincareSection::Kind::automatic) {
    double moved = HUGE_VAL;
    if (waiting.waits++ > 0) {
      const Scales scales = scales_of(map_.field(), orbit, waiting.position.data());
      moved = space.distance(waiting.position.data(), point, scales.data());
      for (std::size_t a = 0; a < space.angles().size(); ++a) {
        moved = std::max(moved, std::abs(turns_between(space, waiting.position.data(), point, a)));
      }
      if (moved <= std::max(1e-8, 100 * map_.accuracy()) && is_at_rest(map_, orbit, scales)) {
        orbit.state = SectionOrbit::State::at_rest;
        return false;
      }
      surface = map_.section.next_surface(orbit.surface, waiting.position.data(), point);
    }
    const bool slowing =
        waiting.waits == 1 || (moved < waiting.moved / 2 && (waiting.waits > 2 || moved < 1));
    waiting.position = orbit.last;
    waiting.moved = moved;
    waiting.since = {orbit.last.back()};
    if ((slowing || surface < 0) && waiting.waits < most_waits) {
      return false;
    }
  }
  if (surface < 0 || ++waiting.surfaces_tried > 2 * space.states()) {
    orbit.state = SectionOrbit::State::failed;
    orbit.status = Status::section_not_reached;
    return false;
  }
  orbit.surface = surface;
  orbit.first_state = orbit.origin().state;
  orbit.return_time = waiting.last_return = std::nan("");
  orbit.initial.move_to(point);
  orbit.points.keep_last(0);
  orbit.returns = 0;
  waiting.launch_time = orbit.last.back();
  waiting.waits = 0;
  waiting.first_segment = true;
  return true;
}

}  // namespace chaosweep
