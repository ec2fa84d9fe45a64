#include "dynamics/returns.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

/// The most waits without a crossing for an orbit that keeps slowing down towards rest.
constexpr int most_waits = 16;

}  // namespace

void SectionOrbit::reuse(const InitialCondition& from, const Limits& own_limits) {
  SectionOrbit fresh(std::move(initial), own_limits, std::move(points));
  fresh.initial = from;
  fresh.points.keep_last(0);
  fresh.last = std::move(last);
  fresh.last.clear();
  *this = std::move(fresh);
}

ReturnIterator::ReturnIterator(const PoincareMap& map, std::vector<SectionOrbit> launched)
    : orbits(std::move(launched)), map_(map), waiting_(orbits.size()) {
  queue_.reserve(orbits.size());
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    waiting_[i].since = orbits[i].transient;
    launch(i);
  }
}

void ReturnIterator::launch(std::size_t orbit) {
  map_.section.select_surface(orbits[orbit].surface, orbits[orbit].initial);
  map_.integrator.flow.launch(queue_, orbits[orbit].initial, orbits[orbit].limits, orbit);
}

bool ReturnIterator::advance(int count, const Visitor& visit) {
  return advance([count](const SectionOrbit& /*orbit*/) { return count; }, visit);
}

bool ReturnIterator::advance(const std::function<int(const SectionOrbit&)>& count,
                             const Visitor& visit) {
  std::vector<std::size_t> kept;
  for (std::size_t place = 0; place < queue_.size(); ++place) {
    if (orbits[queue_.tags[place]].running()) {
      kept.push_back(place);
    }
  }
  queue_.keep(kept);
  if (kept.empty()) {
    return false;
  }
  for (std::size_t place = 0; place < queue_.size(); ++place) {
    queue_.plan(place, next_segment(place, count(orbits[queue_.tags[place]])));
  }
  map_.integrator.run(queue_);

  kept.clear();
  std::vector<std::size_t> again;
  for (std::size_t place = 0; place < queue_.size(); ++place) {
    if (take_samples(place, visit)) {
      again.push_back(queue_.tags[place]);
    } else {
      kept.push_back(place);
    }
  }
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
  const Duration transient = waiting.surfaces_tried == 0 ? orbit.transient : Duration();
  Segment segment = waiting.first_segment
                        ? map_.section.first_returns(orbit.initial, transient, count)
                        : map_.section.next_returns(orbit.initial, queue_.records()[place], count);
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
    if (on_section) {
      orbit.points.add(orbit.last.data());
      ++orbit.returns;
      waiting.since = now;
      waiting.waits = 0;
    }
    if (visit && visit(index, orbit.last.data(), on_section)) {
      orbit.state = released;
    } else if (!on_section &&
               orbit.initial.clock.has_passed(map_.section.wait(orbit.initial), waiting.since,
                                              now) &&
               end_wait(orbit, waiting)) {
      return true;
    }
  }
  const double until = record.segment.until;
  if (orbit.running() && record.status != Status::ok) {
    orbit.state = failed;
    orbit.status = record.status;
    orbit.passed_bound = record.passed_bound;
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
      moved = space.distance(waiting.position.data(), point);
      for (std::size_t a = 0; a < space.angles().size(); ++a) {
        moved = std::max(moved, std::abs(turns_between(space, waiting.position.data(), point, a)));
      }
      surface = map_.section.next_surface(orbit.surface, waiting.position.data(), point);
    }
    if (moved <= std::max(1e-8, 100 * map_.accuracy()) * space.scale(point)) {
      orbit.state = SectionOrbit::State::at_rest;
      return false;
    }
    const bool slowing =
        waiting.waits == 1 || (moved < waiting.moved / 2 && (waiting.waits > 2 || moved < 1));
    waiting.position = orbit.last;
    waiting.moved = moved;
    waiting.since = {orbit.last.back()};
    if (slowing && waiting.waits < most_waits) {
      return false;
    }
  }
  if (surface < 0 || ++waiting.surfaces_tried > 2 * space.states()) {
    orbit.state = SectionOrbit::State::failed;
    orbit.status = Status::section_not_reached;
    return false;
  }
  orbit.surface = surface;
  orbit.initial.state.assign(point, point + space.states());
  orbit.points.keep_last(0);
  orbit.returns = 0;
  waiting.launch_time = orbit.last.back();
  waiting.waits = 0;
  waiting.first_segment = true;
  return true;
}

}  // namespace chaosweep
