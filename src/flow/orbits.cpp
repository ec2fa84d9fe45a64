#include "flow/orbits.hpp"

#include <algorithm>

namespace chaosweep {

void Orbits::plan(std::size_t orbit, const Segment& segment) {
  kernel::Orbit& record = records_[orbit];
  record.segment = segment;
  record.recorded = 0;
  record.finished = record.status != Status::ok || segment.stops == 0;
}

void Orbits::plan(const Segment& segment) {
  for (std::size_t orbit = 0; orbit < size(); ++orbit) {
    plan(orbit, segment);
  }
}

void Orbits::keep(std::span<const std::size_t> places) {
  for (std::size_t to = 0; to < places.size(); ++to) {
    const std::size_t from = places[to];
    if (from != to) {
      records_[to] = records_[from];
      tags[to] = tags[from];
      std::copy_n(variables_of(from), variable_count, variables_of(to));
      std::copy_n(constants_of(from), constant_count, constants_of(to));
      std::copy_n(&peaks[from * state_count], state_count, &peaks[to * state_count]);
    }
  }
  records_.resize(places.size());
  peaks.resize(places.size() * state_count);
  tags.resize(places.size());
  variables.resize(places.size() * variable_count);
  constants.resize(places.size() * constant_count);
}

}  // namespace chaosweep
