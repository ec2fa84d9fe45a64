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

void Orbits::watch_repeats(const std::vector<int>& compared, double gap) {
  compared_.assign(state_count, 0);
  for (const int state : compared) {
    compared_[state] = 1;
  }
  repeat_gap_ = gap;
  anchors_.assign(compared.empty() ? 0 : size() * kernel::Anchor::arrays * variable_count, 0);
  for (kernel::Orbit& record : records_) {
    record.repeat = {.watched = !compared.empty()};
  }
}

void Orbits::resume(std::size_t orbit, double later) {
  kernel::Repeat& repeat = records_[orbit].repeat;
  repeat = {.next_anchor = later * (repeat.anchor_time + repeat.cycle),
            .anchors = repeat.anchors,
            .watched = true};
  records_[orbit].finished = false;
}

void Orbits::add_copy(const Orbits& from, std::size_t orbit) {
  const auto append = [&](std::vector<double>& to, const std::vector<double>& all,
                          std::size_t count) {
    to.insert(to.end(), all.data() + orbit * count, all.data() + (orbit + 1) * count);
  };
  append(variables, from.variables, variable_count = from.variable_count);
  append(constants, from.constants, constant_count = from.constant_count);
  append(parameters_, from.parameters_, parameter_count_ = from.parameter_count_);
  append(peaks, from.peaks, state_count = from.state_count);
  tags.push_back(from.tags[orbit]);
  records_.emplace_back(from.records_[orbit]).repeat = {};
  plan(size() - 1, no_segment);
}

double Orbits::elapsed(std::size_t orbit, TimeUnit unit) const {
  const kernel::Orbit& record = records_[orbit];
  return unit == TimeUnit::periods ? record.periods + record.phase / record.period
                                   : record.periods * record.period + record.phase;
}

void Orbits::shift_time(std::size_t orbit, Duration shift) {
  kernel::Orbit& record = records_[orbit];
  (shift.in_periods() ? record.periods : record.phase) += shift.amount;
}

void Orbits::rewind(std::size_t orbit, std::int64_t max_steps) {
  kernel::Orbit& record = records_[orbit];
  record.periods = record.phase = record.window_start = 0;
  record.consumed = record.last_stop = -1;
  record.steps = 0;
  record.max_steps = max_steps;
  record.slowdown = {};
  record.stiffness = {.explicit_step = record.stiffness.explicit_step};
}

void Orbits::keep(std::span<const std::size_t> places) {
  for (std::size_t to = 0; to < places.size(); ++to) {
    const std::size_t from = places[to];
    if (from != to) {
      records_[to] = records_[from];
      tags[to] = tags[from];
      std::copy_n(variables_of(from), variable_count, variables_of(to));
      std::copy_n(constants_of(from), constant_count, constants_of(to));
      std::copy_n(parameters_of(from), parameter_count_, parameters_of(to));
      std::copy_n(&peaks[from * state_count], state_count, &peaks[to * state_count]);
    }
  }
  records_.resize(places.size());
  peaks.resize(places.size() * state_count);
  tags.resize(places.size());
  parameters_.resize(places.size() * parameter_count_);
  variables.resize(places.size() * variable_count);
  constants.resize(places.size() * constant_count);
}

}  // namespace chaosweep
