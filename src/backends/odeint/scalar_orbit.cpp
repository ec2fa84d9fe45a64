#include "backends/odeint/scalar_orbit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <boost/math/tools/toms748_solve.hpp>

#include "backends/odeint/radau.hpp"
#include "backends/odeint/scalar_moments.hpp"
#include "expression/magnitude.hpp"
#include "kernels/limits.hpp"
#include "kernels/samples.hpp"
#include "kernels/schedule.hpp"
#include "kernels/stiffness.hpp"
#include "kernels/troughs.hpp"

namespace chaosweep {
namespace {

using kernel::Status;

/// Roots this close together, as a fraction of a step, are one.
constexpr double negligible = 1e-8;
/// So many roots of a surface at one instant are rounding errors.
constexpr int jitter_roots = 4;

template <class T>
class ScalarOrbit {
 public:
  using Vector = std::vector<T>;

  ScalarOrbit(const ScalarModel& model, kernel::Call& call)
      : model_(model),
        system_(model.lowered.system),
        call_(call),
        orbit_(call.orbits[call.first]),
        stored_(call.variables + call.first * system_.variables()),
        constants_(call.constants + call.first * model.lowered.constants.size()),
        parameters_(constants_, constants_ + system_.parameters.size()),
        variables_(stored_, stored_ + system_.variables()),
        stepper_(new_stepper()),
        fixed_(model.lowered.settings.method.fixed_step),
        phase_(orbit_.phase),
        moments_(system_),
        scales_(system_.states() + system_.events.size(), 1),
        equations_([this](const Vector& x, Vector& rates, T time) {
          evaluate(in_units(x, unscaled_), rates, time);
          std::ranges::transform(rates, scales_, rates.begin(), std::divides());
        }) {}

  void run() {
    for (long long taken = 0; taken < call_.budget && !orbit_.finished;) {
      const kernel::SplitTime due = split_time(orbit_, next_deadline(orbit_));
      if (due.periods < orbit_.periods || (due.periods == orbit_.periods && due.phase <= phase_)) {
        if (pass_deadline(orbit_)) {
          record(kernel::mark_time);
        }
        continue;
      }
      if (system_.is_map) {
        iterate(due);
      } else {
        step(due.periods == orbit_.periods ? due.phase : orbit_.period);
      }
      ++taken;
      const bool due_for_review = steps_to_review(orbit_) == 1;
      ++orbit_.steps;
      if (!orbit_.finished && due_for_review) {
        review(orbit_, static_cast<double>(elapsed()), call_.peaks + call_.first * system_.states(),
               system_.states(), [&](int i) { return bounded_size(i); });
        review_stiffness();
      }
      call_.useful_steps = call_.lane_steps = taken;
    }
    std::ranges::transform(variables_, stored_, [](T value) { return static_cast<double>(value); });
    orbit_.phase = static_cast<double>(phase_);
  }

 private:
  struct Root {
    T time;
    int event = -1;
    T side = 0;
  };

  bool is_implicit() const { return orbit_.stiffness.explicit_step > 0; }

  std::unique_ptr<ScalarStepper<T>> new_stepper() const {
    return is_implicit() ? make_radau<T>(call_.tolerance)
                         : make_stepper(model_.lowered.settings, T());
  }

  /// A vanished state is followed no further by the implicit method.
  bool has_vanished(int state) const {
    const auto group = std::ranges::find(system_.groups, std::vector{state});
    return group != system_.groups.end() &&
           variables_[system_.first_depth + (group - system_.groups.begin())] >=
               kernel::vanished_depth<double>;
  }

  void review_stiffness() {
    // Radau's method is of order 9, so its steps move the states further than the kernel's do.
    constexpr double motion = 0.01;
    const auto now = static_cast<double>(elapsed());
    if (model_.lowered.settings.method.family != Method::Family::reference || system_.is_map) {
      return;
    }
    bool changed = is_implicit() && turn_explicit_unless_faster(orbit_, now);
    if (may_turn_implicit(orbit_)) {
      const Inputs<T> here = inputs(variables_.data(), time());
      const Vector rates = model_.rates(here);
      const Vector terms = model_.term_sizes(here);
      const Vector given = model_.scales(here);
      kernel::StiffnessTest test(orbit_.next_step, std::max(call_.tolerance, 1e-13), motion);
      for (int i = 0; i < system_.states(); ++i) {
        test.add(static_cast<double>(std::abs(variables_[i]) + given[i]),
                 has_vanished(i) ? 0 : static_cast<double>(rates[i]),
                 static_cast<double>(terms[i]));
      }
      if (test.looks_stiff()) {
        // Its steps cost about this many explicit ones.
        turn_implicit(orbit_, now, 4 * orbit_.next_step);
        changed = true;
      }
    }
    if (changed) {
      stepper_ = new_stepper();
      scales_fit_ = false;
    }
  }

  /// A stop between two iterates is taken at the nearer one.
  void iterate(const kernel::SplitTime& due) {
    const Vector guards = model_.events(inputs(variables_.data(), time()));
    for (int e = 0; e < events() && orbit_.segment.watch == kernel::Watch::exits; ++e) {
      if (guards[e] > 0) {
        record(system_.events[e].label);
        orbit_.finished = true;
        return;
      }
    }
    if (due.periods == orbit_.periods && due.phase < 0.5) {
      pass_deadline(orbit_);
      return record(kernel::mark_time);
    }
    const Vector next = model_.rates(inputs(variables_.data(), time()));
    std::copy_n(next.begin(), system_.states(), variables_.begin());
    phase_ = orbit_.period;
    finish_step();
    if (!orbit_.finished && !std::all_of(next.begin(), next.begin() + system_.states(),
                                         [](T value) { return std::isfinite(value); })) {
      give_up(orbit_, Status::not_finite);
    }
  }

  T elapsed() const { return orbit_.periods * T(orbit_.period) + phase_; }
  T time() const { return orbit_.start_time + elapsed(); }
  int events() const { return static_cast<int>(system_.events.size()); }
  T& side_of(const Event& event) { return variables_[system_.variable_of(event.side)]; }

  Inputs<T> inputs(const T* states, T time) const {
    return {parameters_.data(), states, time, variables_.data() + system_.states(),
            variables_.data() + system_.first_discrete()};
  }

  /// The event functions are integrated beside the states, so that the steps resolve them too.
  void evaluate(const Vector& x, Vector& rates, T time) {
    if constexpr (std::is_same_v<T, double>) {
      if (model_.compiled_rates != nullptr) {
        scratch_ = variables_;
        std::copy_n(x.begin(), system_.states(), scratch_.begin());
        model_.compiled_rates(scratch_.data(), time, constants_ + parameters_.size(), rates.data());
      }
    }
    if (model_.compiled_rates == nullptr) {
      model_.rates.evaluate(inputs(x.data(), time), rates.data());
    } else if (events() > 0) {
      model_.guard_rates.evaluate(inputs(x.data(), time), rates.data() + system_.states());
    }
  }

  double bounded_size(int state) const {
    return std::ranges::binary_search(system_.bounded, state)
               ? static_cast<double>(std::abs(variables_[state]))
               : 0;
  }

  void fail_to_step() {
    Vector rates(start_.size());
    evaluate(start_, rates, time());
    const bool unbounded = std::ranges::any_of(system_.bounded, [&](int i) {
      return kernel::blows_up<double>(start_[i], rates[i], elapsed());
    });
    give_up(orbit_, Status::not_finite,
            unbounded ? kernel::Failure::unbounded : kernel::Failure::arithmetic);
  }

  const Vector& in_units(const Vector& scaled, Vector& x) const {
    x.resize(scaled.size());
    std::ranges::transform(scaled, scales_, x.begin(), std::multiplies());
    return x;
  }

  Vector scaled_start() const {
    Vector scaled(start_.size());
    std::ranges::transform(start_, scales_, scaled.begin(), std::divides());
    return scaled;
  }

  /// Each scale is the size that its variable has, or can gain, in a step of this length. It
  /// changes only when it is far off, since Odeint must then forget its last step.
  void fit_scales(T length) {
    for (std::size_t i = 0; i < start_.size() && scales_fit_; ++i) {
      scales_fit_ = std::abs(start_[i]) * 16 > scales_[i];
    }
    if (std::exchange(scales_fit_, true)) {
      return;
    }
    Vector first(start_.size());
    evaluate(start_, first, time());
    if (is_implicit()) {
      return fit_implicit_scales();
    }
    Vector second = first;
    Vector ahead = start_;
    // A state that starts from 0 as a high power of time takes several of Picard's iterations to
    // move. The others keep the first, since the later ones may diverge.
    Vector latest = first;
    for (int round = 0; round == 0 || (round < 8 && std::ranges::count(ahead, T(0)) > 0); ++round) {
      for (std::size_t i = 0; i < ahead.size(); ++i) {
        ahead[i] = round == 0 || ahead[i] == 0 ? start_[i] + length * second[i] : ahead[i];
      }
      evaluate(ahead, latest, time() + length);
      for (std::size_t i = 0; i < ahead.size(); ++i) {
        second[i] = round == 0 || ahead[i] == 0 ? latest[i] : second[i];
      }
    }
    const Vector sizes = model_.sizes(inputs(ahead.data(), time() + length));
    const Vector given = model_.scales(inputs(start_.data(), time()));
    const T noise = 16 * std::numeric_limits<T>::epsilon() / call_.tolerance * length;
    for (std::size_t i = 0; i < start_.size(); ++i) {
      const bool state = i < given.size();
      T size = std::max<T>(std::abs(start_[i]), state ? given[i] : 0);
      // As in `kernel::Lanes::counts`.
      if (size == 0 && length <= phase_ * T(negligible)) {
        size = kernel::Format<double>::huge;
      }
      for (const T other : {length * std::abs(first[i]), length * std::abs(second[i]),
                            sizes[state ? i : i + events()] * noise, state ? 0 : sizes[i],
                            T(kernel::Format<double>::tiny)}) {
        size = std::isfinite(other) ? std::max(size, other) : size;
      }
      if (size > 4 * scales_[i] || size < scales_[i] / 2) {
        scales_[i] = std::scalbn(T(1), std::ilogb(size));
        stepper_->forget();
      }
    }
  }

  /// The rates of a stiff orbit are mostly the errors of its states, and say nothing of their
  /// sizes.
  void fit_implicit_scales() {
    const Inputs<T> here = inputs(start_.data(), time());
    const Vector sizes = model_.sizes(here);
    const Vector given = model_.scales(here);
    const T noise = 1e-3 * orbit_.stiffness.explicit_step;
    for (std::size_t i = 0; i < start_.size(); ++i) {
      const bool state = i < given.size();
      // A guard is 0 at its root, and so may its terms be.
      const T least = state ? given[i] + noise * sizes[i] : sizes[i] + noise * sizes[i + events()];
      T size = std::max({std::abs(start_[i]), least, T(kernel::Format<double>::tiny)});
      size = state && has_vanished(static_cast<int>(i)) ? 1 : size;
      scales_[i] = std::scalbn(T(1), std::ilogb(size));
    }
  }

  /// The wanted step, shortened so that it passes over no pulse.
  T resolve_pulses(T wanted, T limit) const {
    Inputs<T> here = inputs(start_.data(), time());
    here.unknowns = &wanted;
    wanted = model_.longest_step(here)[0];
    T length = std::min(wanted, limit - phase_);
    here.unknowns = &length;
    while (length > std::abs(time()) * T(1e-13) &&
           std::ranges::any_of(model_.forcing_tests(here), [](T excess) { return excess > 1; })) {
      wanted = length /= 2;
    }
    return wanted;
  }

  void step(T limit) {
    start_.assign(variables_.begin(), variables_.begin() + system_.states());
    const Vector at_start = model_.events(inputs(start_.data(), time()));
    start_.insert(start_.end(), at_start.begin(), at_start.begin() + events());
    const T wanted = fixed_ ? orbit_.next_step : resolve_pulses(orbit_.next_step, limit);
    const T grid =
        fixed_ ? (std::floor(phase_ / wanted + T(negligible)) + 1) * wanted : phase_ + wanted;
    const T end = grid > limit - wanted * T(negligible) ? limit : grid;
    const T length = end - phase_;
    if (!fixed_) {
      fit_scales(length);
    }
    end_ = scaled_start();
    T next = length;
    const bool accepted = stepper_->try_step(equations_, end_, time(), next);
    in_units(end_, end_);
    const bool finite = std::ranges::all_of(end_, [](T value) { return std::isfinite(value); });
    if (!fixed_) {
      const bool clipped = accepted && end == limit;
      orbit_.next_step =
          static_cast<double>(!finite ? length / 4 : (clipped ? std::max(next, wanted) : next));
    }
    if (!accepted || !finite || length <= 0) {
      stepper_->forget();
      scales_fit_ = false;
      if (fixed_ || length <= 0 || !(phase_ + orbit_.next_step < end)) {
        fail_to_step();
      }
      return;
    }
    const Root root = events() > 0 ? first_root(at_start, length, wanted) : Root{length};
    if (root.time < length) {
      end_ = state_after(root.time);
    }
    if (root.time > 0 && !moments_.events(variables_).empty()) {
      gather(at_start, root.time);
    }
    std::copy_n(end_.begin(), system_.states(), variables_.begin());
    phase_ = root.time < length ? phase_ + root.time : end;
    if (root.event >= 0) {
      cross(root, wanted);
    }
    finish_step();
  }

  /// An extreme lies where a quantity's rate changes sign. It is sought if it could be a record.
  void gather(const Vector& before, T length) {
    moments_.integrate(*new_stepper(), {equations_, scaled_start(), scales_, time(), length},
                       variables_);
    const Vector after = model_.events(inputs(end_.data(), time() + length));
    for (const int e : moments_.events(variables_)) {
      moments_.extend(e, before[e], variables_);
      moments_.extend(e, after[e], variables_);
      const T slope = before[events() + e];
      const T end_slope = after[events() + e];
      const T side = slope > 0 ? 1 : -1;
      const T reach = (slope - end_slope) * length;
      if (side * end_slope < 0 && !moments_.covers(e, before[e] + reach, variables_) &&
          std::abs(reach) > call_.tolerance * scales_[system_.states() + e]) {
        const T at = solve(events() + e, side, side * slope, length, side * end_slope);
        moments_.extend(e, model_.events(inputs(state_after(at).data(), time() + at))[e],
                        variables_);
      }
    }
  }

  void finish_step() {
    if (phase_ >= orbit_.period) {
      phase_ = 0;
      orbit_.periods += 1;
    }
    for (std::size_t a = 0; a < system_.angles.size(); ++a) {
      T& angle = variables_[system_.angles[a]];
      const T turns = std::round(angle / (2 * std::numbers::pi_v<T>));
      angle -= turns * 2 * std::numbers::pi_v<T>;
      variables_[system_.states() + a] += turns;
    }
    model_.post_step.apply(inputs(variables_.data(), time()), variables_.data());
    if (!system_.discrete.empty()) {
      stepper_->forget();
    }
    for (int g = 0; g < std::ssize(system_.groups); ++g) {
      change_depth(system_.groups[g], variables_[system_.first_depth + g]);
    }
    if (std::ranges::any_of(system_.bounded,
                            [&](int i) { return bounded_size(i) > orbit_.bound; })) {
      give_up(orbit_, Status::not_finite, kernel::Failure::unbounded);
    }
  }

  void change_depth(const std::vector<int>& group, T& depth) {
    using One = kernel::Pack<double, 1, 1>;
    T size = 0;
    for (const int state : group) {
      size = std::max(size, std::abs(variables_[state]));
    }
    One packed = One::of(static_cast<double>(depth));
    const double factor = kernel::change_depth(One::of(static_cast<double>(size)), packed).get(0);
    depth = packed.get(0);
    for (const int state : group) {
      variables_[state] *= factor;
    }
  }

  Vector state_after(T length) {
    Vector x = scaled_start();
    if (length > 0) {
      stepper_->cover(equations_, x, time(), length);
    }
    return in_units(x, x);
  }

  /// The place just past the root of `side` times an event's output, which is negative at `end`.
  T solve(int output, T side, T at_start, T end, T at_end) {
    const auto function = [&](T length) {
      return side * model_.events(inputs(state_after(length).data(), time() + length))[output];
    };
    const auto close = [&](T low, T high) {
      return high - low <= 8 * std::numeric_limits<T>::epsilon() * end;
    };
    std::uintmax_t iterations = 200;
    const T positive = std::max(at_start, -at_end * std::numeric_limits<T>::epsilon());
    return boost::math::tools::toms748_solve(function, T(0), end, positive, at_end, close,
                                             iterations)
        .second;
  }

  Root first_root(const Vector& before, T length, T wanted) {
    const Vector after = model_.events(inputs(end_.data(), time() + length));
    Root first{length};
    // At rest a surface's function is only rounding errors, and has a root at every instant. A
    // surface changes no state, so one step may pass over it.
    const bool jitters = orbit_.chatter >= jitter_roots && only_surfaces_;
    orbit_.chatter = jitters ? 0 : orbit_.chatter;
    for (int e = 0; e < events(); ++e) {
      const Event& event = system_.events[e];
      if (event.outcome == Outcome::none || (jitters && event.outcome == Outcome::record) ||
          (event.outcome == Outcome::exit && orbit_.segment.watch != kernel::Watch::exits)) {
        continue;
      }
      const T side = side_of(event);
      const T value = side * before[e];
      const T slope = side * before[events() + e];
      const T end_slope = side * after[events() + e];
      Root root{0, e, side != 0 ? -side : compute(Op::sign, after[e], T(0), T(0))};
      if (side != 0 && (value >= 0 || -value <= T(negligible) * wanted * slope)) {
        T end = length;
        T at_end = side * after[e];
        if (at_end >= 0 && slope < 0 && end_slope > 0) {
          end = solve(events() + e, -side, -slope, length, -end_slope);
          at_end = side * model_.events(inputs(state_after(end).data(), time() + end))[e];
        }
        const bool crosses = at_end < 0 && (value >= 0 || at_end < value);
        root.side = crosses ? root.side : 0;
        root.time = crosses ? solve(e, side, value, end, at_end) : 0;
      }
      if (root.side != 0 && (root.time < first.time || first.event < 0 ||
                             (root.time == 0 && event.outcome == Outcome::restart))) {
        first = root;
      }
    }
    return first;
  }

  /// Whether the event fires at a root, where the guards and their rates have these values.
  bool fires(const Root& root, const Vector& values, T wanted) const {
    const Event& event = system_.events[root.event];
    const T size = model_.sizes(inputs(variables_.data(), time()))[system_.states() + root.event];
    const T change =
        std::abs(values[events() + root.event]) * wanted + std::abs(values[root.event]);
    return root.side * event.direction >= 0 &&
           !(event.ignores_jitter && change < call_.least_change * size) &&
           (event.condition < 0 || values[event.condition] > 0);
  }

  void cross(const Root& root, T wanted) {
    const Event& event = system_.events[root.event];
    Inputs<T> here = inputs(variables_.data(), time());
    const Vector values = model_.events(here);
    const Outcome outcome = fires(root, values, wanted) ? event.outcome : Outcome::none;
    only_surfaces_ = (only_surfaces_ || orbit_.chatter == 0) && event.outcome == Outcome::record;
    const T time_scale = std::min(wanted, elapsed());
    const T progress = 64 * T(negligible) * time_scale;
    if (outcome == Outcome::fail ||
        chatters(orbit_, static_cast<double>(elapsed()), static_cast<double>(root.time),
                 static_cast<double>(progress))) {
      give_up(orbit_, outcome == Outcome::fail ? Status::not_finite : Status::step_limit,
              kernel::Failure::boundary);
    } else if (outcome == Outcome::exit) {
      record(event.label);
      orbit_.finished = true;
    } else if (outcome == Outcome::restart) {
      std::array<T, kernel::event_arguments> arguments{};
      arguments[kernel::new_side] = root.side;
      arguments[kernel::overshoot] = -values[root.event];
      const T noise = 1024 * kernel::Format<double>::epsilon *
                      model_.sizes(here)[system_.states() + root.event];
      arguments[kernel::jumped] =
          root.time == 0 && std::abs(values[root.event]) >
                                progress * std::abs(values[events() + root.event]) + noise
              ? 1
              : 0;
      arguments[kernel::span] = time_scale;
      here.unknowns = arguments.data();
      assign(root.event, here);
    } else {
      side_of(event) = root.side;
    }
    if (outcome == Outcome::record && records_crossings(orbit_)) {
      record_crossing(root.side);
    }
  }

  void record_crossing(T side) {
    record(side > 0 ? kernel::mark_rise : kernel::mark_fall);
    orbit_.last_stop = static_cast<double>(elapsed()) / unit_time(orbit_);
  }

  void assign(int event, const Inputs<T>& here) {
    Vector after = variables_;
    model_.assignments[event].apply(here, after.data());
    const Expr mark = system_.events[event].mark;
    if (mark && after[system_.variable_of(mark)] != 0 && records_crossings(orbit_)) {
      record_crossing(after[system_.variable_of(mark)]);
    }
    variables_ = std::move(after);
  }

  void record(int mark) {
    double* sample =
        call_.samples + call_.first * call_.sample_stride +
        static_cast<long long>(orbit_.recorded) * (kernel::sample_header + system_.variables());
    sample[0] = static_cast<double>(elapsed());
    sample[1] = mark;
    std::ranges::transform(variables_, sample + kernel::sample_header,
                           [](T value) { return static_cast<double>(value); });
    double* values = sample + kernel::sample_header;
    for (int g = 0; g < std::ssize(system_.groups); ++g) {
      for (const int state : system_.groups[g]) {
        values[state] = kernel::at_depth<double>(values[state], values[system_.first_depth + g]);
      }
    }
    count_sample(orbit_, sample, system_.states(), [&] {
      return model_.measured.value(
          system_.inputs<double>(constants_, values, orbit_.start_time + sample[0]));
    });
  }

  const ScalarModel& model_;
  const System& system_;
  kernel::Call& call_;
  kernel::Orbit& orbit_;
  double* stored_;
  const double* constants_;
  Vector parameters_;
  Vector variables_;
  Vector scratch_;
  Vector unscaled_;
  Vector start_;
  Vector end_;
  std::unique_ptr<ScalarStepper<T>> stepper_;
  bool fixed_;
  T phase_;
  ScalarMoments<T> moments_;
  /// Odeint works on the states and guards divided by these powers of two.
  Vector scales_;
  bool scales_fit_ = false;
  bool only_surfaces_ = true;  ///< The roots that chatter now are all those of a surface.
  ScalarSystem<T> equations_;
};

}  // namespace

ScalarModel::ScalarModel(const LoweredSystem& source)
    : lowered(source),
      guard_rates(source.guard_rates),
      measured(source.system.measured),
      post_step(source.system, source.system.post_step) {
  const System& system = source.system;
  std::vector<Expr> outputs = system.rates;
  outputs.insert(outputs.end(), source.guard_rates.begin(), source.guard_rates.end());
  rates = Formula(outputs);
  outputs.clear();
  std::ranges::transform(system.events, std::back_inserter(outputs), &Event::guard);
  outputs.insert(outputs.end(), source.guard_rates.begin(), source.guard_rates.end());
  events = Formula(outputs);
  outputs = system.rate_sizes();
  std::ranges::copy(system.guard_sizes(), std::back_inserter(outputs));
  std::ranges::copy(magnitudes(source.guard_rates), std::back_inserter(outputs));
  sizes = Formula(outputs);
  term_sizes = Formula(magnitudes(system.plain_rates.empty() ? system.rates : system.plain_rates));
  outputs.clear();
  for (int i = 0; i < system.states(); ++i) {
    const bool angle = std::ranges::count(system.angles, i) > 0;
    outputs.push_back(system.scales[i] ? system.scales[i] : system.graph().number(angle ? 1 : 0));
  }
  scales = Formula(outputs);
  forcing_tests = Formula(system.forcing_tests);
  longest_step = system.longest_step ? Formula(system.longest_step) : Formula();
  for (const Event& event : system.events) {
    assignments.emplace_back(system, event.assignments);
  }
}

template <class T>
void advance_scalar(const ScalarModel& model, kernel::Call& call) {
  ScalarOrbit<T>(model, call).run();
}

template void advance_scalar<double>(const ScalarModel&, kernel::Call&);
template void advance_scalar<long double>(const ScalarModel&, kernel::Call&);

}  // namespace chaosweep
