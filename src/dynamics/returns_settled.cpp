// The part of ReturnIterator that copies the returns of settled orbits.
#include <algorithm>
#include <cmath>

#include "dynamics/returns.hpp"

namespace chaosweep {
namespace {

/// An orbit with more crossings of a surface in one cycle is integrated on.
constexpr int longest_lap = 48;

}  // namespace

void ReturnIterator::run_laps(const Settling::Outcomes& outcomes) {
  Orbits laps;
  std::vector<const Settled*> cycles;
  for (std::size_t place = 0; place < outcomes.size(); ++place) {
    const std::size_t i = queue_.tags[place];
    const std::optional<Settled>& settled = outcomes[place];
    if (!settled) {
      continue;
    }
    const Duration cycle = settled->cycle;
    const bool strobed = map_.section.kind() == PoincareSection::Kind::stroboscopic;
    skip_cycles(queue_, place, *settled, first_located(i));
    const Duration now{queue_.elapsed(place, cycle.unit), cycle.unit};
    const bool in_transient = queue_.records()[place].last_stop < first_located(i).amount;
    waiting_[i].first_segment = in_transient;
    const Duration from =
        in_transient ? first_located(i) : now + Duration{strobed ? 1.0 : 0.0, cycle.unit};
    Segment segment = crossings(from, cycle, longest_lap);
    segment.until = (from + cycle).amount;
    if (settled->at_rest) {
      segment = one_sample(now);
    } else if (strobed) {
      segment = map_.section.first_returns(orbits[i].initial, from, static_cast<int>(cycle.amount));
    }
    laps.add_copy(queue_, place);
    laps.plan(laps.size() - 1, segment);
    cycles.push_back(&*settled);
  }
  map_.integrator.run(laps);
  laps_.resize(laps.empty() ? laps_.size() : orbits.size());
  for (std::size_t place = 0; place < laps.size(); ++place) {
    record_lap(laps.tags[place], *cycles[place], laps, place);
  }
}

/// An orbit whose lap shows no return is left to the usual search for another surface.
void ReturnIterator::record_lap(std::size_t index, const Settled& settled, const Orbits& laps,
                                std::size_t place) {
  SectionOrbit& orbit = orbits[index];
  Lap lap{SectionPoints(map_.space()), settled.change};
  orbit.dying = settled.dying;
  lap.change.push_back(orbit.initial.clock.time(settled.cycle));
  orbit.last.resize(orbit.points.stride());
  for (int stop = 0; stop < laps.recorded(place); ++stop) {
    map_.section.read(laps.sample(place, stop), orbit.last.data());
    if (map_.section.is_return(laps.sample(place, stop))) {
      lap.points.add(orbit.last.data());
    }
  }
  const bool strobed = map_.section.kind() == PoincareSection::Kind::stroboscopic;
  if (settled.at_rest && map_.section.kind() == PoincareSection::Kind::automatic) {
    orbit.state = SectionOrbit::State::at_rest;
  } else if (laps.status(place) == Status::ok && lap.points.size() > 0 &&
             (strobed || lap.points.size() < longest_lap)) {
    laps_[index] = std::move(lap);
  }
}

void ReturnIterator::repeat_lap(std::size_t index, int count, const Visitor& visit) {
  SectionOrbit& orbit = orbits[index];
  Lap& lap = *laps_[index];
  orbit.points.reserve_more(count);
  const std::size_t size = lap.points.size();
  std::size_t place = lap.next % size;
  std::size_t laps = lap.next / size;
  for (int taken = 0; taken < count && orbit.running(); ++lap.next) {
    for (std::size_t i = 0; i < orbit.last.size(); ++i) {
      orbit.last[i] = lap.points[place][i] + static_cast<double>(laps) * lap.change[i];
    }
    taken += take_sample(index, true, visit) ? 1 : 0;
    laps += ++place == size ? 1 : 0;
    place = place == size ? 0 : place;
  }
}

}  // namespace chaosweep
