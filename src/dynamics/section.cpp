#include "dynamics/section.hpp"

#include <algorithm>

namespace chaosweep {

PoincareSection::PoincareSection(Kind kind, const Problem& problem, SweptDuration wait)
    : kind_(kind), space_(problem), field_(problem), system_(problem), wait_(std::move(wait)) {}

PoincareSection PoincareSection::stroboscopic(const Problem& problem) {
  return {Kind::stroboscopic, problem, {}};
}

PoincareSection PoincareSection::surface(const Problem& problem, const Surface& surface,
                                         int direction, SweptDuration wait) {
  const Model& model = problem.model;
  // Rounding would decide whether the orbit crosses an event's own surface before it is reset.
  const Crossing plain = model.crossing_of(surface, std::identity());
  const auto coincides = [&](const Reset& reset) {
    return reset.guard == plain.guard && reset.condition == plain.condition &&
           reset.direction * direction >= 0 && (direction == 0 || reset.direction != 0);
  };
  if (std::ranges::any_of(model.resets, coincides)) {
    return events(problem, coincides, std::move(wait));
  }
  PoincareSection section(Kind::surface, problem, std::move(wait));
  const auto [guard, condition] =
      model.crossing_of(surface, [&](Expr part) { return model.unwrapped(part); });
  section.system_.timed_events = guard.uses(Op::time) || (condition && condition.uses(Op::time));
  section.system_.add_surface(guard, direction, condition);
  return section;
}

PoincareSection PoincareSection::events(const Problem& problem,
                                        const std::function<bool(const Reset&)>& chosen,
                                        SweptDuration wait) {
  PoincareSection section(Kind::surface, problem, std::move(wait));
  auto reset = problem.model.resets.begin();
  for (Event& event : section.system_.events) {
    event.is_section = event.cause == Event::Cause::reset && chosen(*reset++);
  }
  return section;
}

/// One kernel serves all surfaces. Its guard is a sum, of which each orbit selects one term.
PoincareSection PoincareSection::automatic(Problem& problem, SweptDuration wait) {
  Model& model = problem.model;
  Graph& graph = model.scope.graph();
  std::vector<int> selectors;
  const auto selector = [&] {
    const Expr leaf = model.scope.add_parameter(selectors.empty() ? 1 : 0);
    selectors.push_back(leaf.index());
    return leaf;
  };
  const std::vector<Expr> rates = System(problem).rates;
  Expr guard = graph.number(0);
  Expr moving = guard;
  Expr offset = guard;
  for (int i = 0; i < std::ssize(model.states); ++i) {
    if (model.angle_index(i) < 0) {
      const Expr chosen = selector();
      guard = guard - chosen * rates[i];
      moving = moving - chosen * graph.leaf(Op::state, i);
    }
  }
  Expr condition = graph.number(1);
  for (const int state : model.angles) {
    const Expr sense = selector();
    guard = guard + sense * call(Op::sin, graph.leaf(Op::state, state));
    offset = offset + sense * call(Op::sin, graph.leaf(Op::state, state));
    condition =
        condition + 2 * call(Op::abs, sense) * (-1 + call(Op::cos, graph.leaf(Op::state, state)));
  }
  PoincareSection section(Kind::automatic, problem, std::move(wait));
  section.selectors_ = std::move(selectors);
  Event& surface = section.system_.add_surface(guard, 1, model.angles.empty() ? Expr() : condition);
  surface.ignores_jitter = true;
  surface.moving = moving;
  surface.offset = offset;
  return section;
}

bool PoincareSection::defines_map() const {
  return kind_ != Kind::surface || std::ranges::none_of(system_.functions(), [](Expr function) {
           return function.uses(Op::time);
         });
}

void PoincareSection::select_surface(int surface, InitialCondition& initial) const {
  const int first_angle = space_.states() - static_cast<int>(space_.angles().size());
  const int pass = surface - first_angle;
  const int selected = pass < 0 ? surface : first_angle + pass / 2;
  for (int i = 0; i < std::ssize(selectors_); ++i) {
    initial.parameters[selectors_[i]] = i != selected ? 0 : (pass >= 0 && pass % 2 == 1 ? -1 : 1);
  }
}

bool PoincareSection::drifts(int surface) const {
  const int pass = surface - (space_.states() - static_cast<int>(space_.angles().size()));
  return kind_ == Kind::automatic && pass >= 0 && space_.reference(space_.angles()[pass / 2]) >= 0;
}

int PoincareSection::next_surface(int surface, const double* from, const double* to) const {
  const int first_angle = space_.states() - static_cast<int>(space_.angles().size());
  for (int a = 0; a < std::ssize(space_.angles()); ++a) {
    const double turns = turns_between(space_, from, to, a);
    const int pass = first_angle + 2 * a + (turns < 0 ? 1 : 0);
    if (std::abs(turns) > 1 && pass != surface) {
      return pass;
    }
  }
  return surface + 1 < first_angle ? surface + 1 : -1;
}

Segment PoincareSection::first_returns(const InitialCondition& initial, Duration from,
                                       int count) const {
  const Clock& clock = initial.clock;
  return kind_ == Kind::stroboscopic
             ? even_samples(clock.ticks(clock.ticks_covering(from)), clock.ticks(1), count)
             : crossings(clock.in_ticks(from), wait(initial), count);
}

Segment PoincareSection::next_returns(const InitialCondition& initial, const kernel::Orbit& orbit,
                                      int count) const {
  return first_returns(
      initial, initial.clock.ticks(kind_ == Kind::stroboscopic ? orbit.last_stop + 1 : 0), count);
}

void PoincareSection::read(Sample sample, double* point) const {
  const std::size_t count = space_.states() + space_.angles().size();
  std::copy_n(sample.variables(), count, point);
  point[count] = sample.time();
  space_.wrap(point, point + space_.states());
}

}  // namespace chaosweep
