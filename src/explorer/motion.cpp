#include "explorer/motion.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/compute.hpp"
#include "explorer/json.hpp"
#include "explorer/knobs.hpp"
#include "explorer/limits.hpp"
#include "explorer/map.hpp"
#include "explorer/quantities.hpp"
#include "explorer/request.hpp"
#include "model/twins.hpp"
#include "sweep/sweep.hpp"

namespace chaosweep::explorer {
namespace {

/// At least this many samples to a second of playing, so that slow motion is smooth too.
constexpr double samples_per_second = 160;
/// As [divergence] has it by default.
constexpr double twin_offset = 1e-5;

/// An orbit under way. One orbit needs no kernel: the interpreter is far faster than the eye.
class Runner {
 public:
  Runner(System system, const Settings& settings, Start start, std::span<const Expr> outputs)
      : system_(std::move(system)),
        flow_(interpreted_flow(system_, settings)),
        start_(std::move(start)),
        outputs_(outputs) {
    flow_->launch(orbits_, start_, Limits(settings), 0);
  }

  /// Fewer samples than the leg has stops, if the orbit fails.
  std::vector<double> run(const Segment& segment, Monitor& monitor) {
    orbits_.plan(segment);
    flow_->run(orbits_, monitor);
    std::vector<double> values(orbits_.recorded(0) * outputs_.size());
    for (int stop = 0; stop < orbits_.recorded(0); ++stop) {
      outputs_.evaluate(inputs_at(system_, start_, orbits_.sample(0, stop)),
                        &values[stop * outputs_.size()]);
    }
    return values;
  }

  const kernel::Orbit& record() const { return orbits_.records[0]; }

 private:
  System system_;
  std::unique_ptr<Flow> flow_;
  Start start_;
  Formula outputs_;
  Orbits orbits_;
};

/// The model's time for a second of playing. A model in seconds plays in real time. For any other
/// the integrator's first steps show the scale: a swing takes about twenty.
double pace_of(const Problem& problem, const Start& start, Monitor& monitor) {
  if (problem.model.unit_of("t") == "s") {
    return 1;
  }
  constexpr std::int64_t steps = 64;
  constexpr double steps_per_second = 7;
  constexpr double far = 1e9;
  Runner probe(System(problem), {.max_steps = steps}, start, {});
  probe.run({.from = far}, monitor);
  const kernel::Orbit& end = probe.record();
  const double time = end.periods * end.period + end.phase;
  const bool measured = end.status == Status::step_limit && time > 0 && time < far / 1e3;
  return measured ? time / steps * steps_per_second : 1;
}

}  // namespace

class Motion {
 public:
  explicit Motion(const Value& request)
      : request_(request), document_(document_of(request)), job_(explorable_job(document_)) {
    const Value* point = request.find("point");
    point_ = point == nullptr ? 0 : count_of(*point, "the point", 0, job_->layout.points() - 1);
  }

  /// Returns what the samples hold.
  Value open(Compiles& compiles, Monitor& monitor) {
    Problem& problem = *job_->problem;
    const Analysis& analysis = *job_->parts[0].analysis;
    const Quantities quantities(problem);
    const Start own = find_start(compiles, monitor);
    const Start start = continued(own, "state");
    const Value* pace = request_.find("pace");
    const double time_per_second =
        pace != nullptr ? number_of(*pace) : pace_of(problem, start, monitor);
    if (!(time_per_second > 1e-100 && time_per_second < 1e100)) {
      refuse({"pace"}, "expected a number above 0");
    }
    // A power of two puts a sample exactly on every strobe.
    const double unit = start.period > 0 ? start.period : 1;
    segment_.spacing = std::ldexp(1, std::ilogb(time_per_second / samples_per_second / unit));
    segment_.in_periods = start.period > 0;
    orbit_.emplace(*analysis.system, job_->settings, start, quantities.sample);
    if (const Value* ghost = request_.find("ghost")) {
      add_ghost(text_of(*ghost, "the ghost"), start, quantities.sample);
    }
    const Model& model = problem.model;
    return object({{"quantities", array(quantities.names)},
                   {"dimensions",
                    whole_value(model.bodies.empty() ? 0 : std::ssize(model.bodies[0].position))},
                   {"vectors", array(quantities.vectors)},
                   {"width", whole_value(std::ssize(quantities.sample))},
                   {"time", {start.time}},
                   {"period", {start.period}},
                   {"spacing", {segment_.spacing * unit}},
                   {"pace", {time_per_second}}});
  }

  void advance(std::int64_t first, std::int64_t count, Reply& reply) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || first < next_) {
      refuse({}, "a motion only goes forwards, one request at a time");
    }
    next_ = first + count;
    segment_.from = static_cast<double>(first) * segment_.spacing;
    segment_.stops = static_cast<int>(count);
    std::vector<Array> arrays{reals("orbit", orbit_->run(segment_, reply.monitor))};
    if (ghost_) {
      arrays.push_back(reals("ghost", ghost_->run(segment_, reply.monitor)));
    }
    reply.send(object({{"status", whole_value(static_cast<int>(orbit_->record().status))}}),
               arrays);
  }

 private:
  /// Under `follow` that takes the whole line up to the point, and so the map's kernel.
  Start find_start(Compiles& compiles, Monitor& monitor) {
    const Analysis& analysis = *job_->parts[0].analysis;
    const Engine engine = analysis.follow == Follow::none
                              ? Engine{.interpret = true}
                              : compiles.wait_for(*job_, document_, monitor, Engine().warn);
    const Sweep sweep(*job_, engine, monitor);
    Start start = starts_of(analysis, sweep.solver(0), {&point_, 1}).starts[0];
    if (!start.valid) {
      refuse({}, "this point is an invalid start, and has no orbit");
    }
    return start;
  }

  /// The start with the state that an earlier motion had reached, if the request gives one. The
  /// drive keeps its phase, though its period may have changed.
  Start continued(Start start, const std::string& key) const {
    const Value* from = request_.find("from");
    if (from == nullptr) {
      return start;
    }
    const double period = number_of(required(*from, "period"));
    start.time = number_of(required(*from, "time")) *
                 (period > 0 && start.period > 0 ? start.period / period : 1);
    if (const Value* state = from->find(key)) {
      start.state = numbers_of(*state, start.state.size());
    }
    satisfy_constraints(job_->problem->model, start.parameters.data(), start.time, start.state);
    return start;
  }

  void add_ghost(const std::string& kind, Start start, std::vector<Expr> outputs) {
    const Problem& problem = *job_->problem;
    const Analysis& analysis = *job_->parts[0].analysis;
    if (kind == "twin" && analysis.has_twin) {
      for (Expr& output : outputs) {
        output = of_twin(*analysis.system, output);
      }
      ghost_.emplace(*analysis.system, job_->settings, start, outputs);
    } else if (kind == "twin") {
      start.state[0] += twin_offset;
      ghost_.emplace(System(problem), job_->settings, continued(start, "ghost"), outputs);
    } else if (kind == "linear") {
      for (Expr& output : outputs) {
        output = without_turns(problem.model, output);
      }
      ghost_.emplace(linearised(problem), Settings(), continued(start, "ghost"), outputs);
    } else {
      refuse({"ghost"}, R"(expected "twin" or "linear")");
    }
  }

  const Value request_;
  const Value document_;
  const std::shared_ptr<Job> job_;
  std::int64_t point_;
  std::optional<Runner> orbit_;
  std::optional<Runner> ghost_;
  std::mutex mutex_;
  Segment segment_;
  std::int64_t next_ = 0;  ///< The first sample that has not been sent.
};

Task Motions::open(const Value& request, Compiles& compiles) {
  const auto work = [this, &compiles, motion = std::make_shared<Motion>(request)](Reply& reply) {
    Value header = motion->open(compiles, reply.monitor);
    const std::scoped_lock lock(mutex_);
    recent_.emplace_front(++opened_, motion);
    recent_.resize(std::min(recent_.size(), most_motions));
    header.set("motion", whole_value(opened_));
    reply.send(std::move(header));
  };
  return {work, map_time_limit};
}

Task Motions::advance(const Value& request) {
  constexpr std::int64_t largest = std::int64_t{1} << 50;
  const std::int64_t number = count_of(required(request, "motion"), "the motion", 0, largest);
  const std::int64_t first = count_of(required(request, "first"), "the first sample", 0, largest);
  const std::int64_t count =
      count_of(required(request, "count"), "the number of samples", 1, most_motion_samples);
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == number; });
  if (found == recent_.end()) {
    refuse({}, "this motion is no longer open; reset it");
  }
  recent_.splice(recent_.begin(), recent_, found);
  return {[=, motion = found->second](Reply& reply) { motion->advance(first, count, reply); },
          motion_time_limit};
}

}  // namespace chaosweep::explorer
