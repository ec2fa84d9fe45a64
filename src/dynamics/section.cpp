#include "dynamics/section.hpp"

#include <algorithm>

namespace chaosweep {

PoincareSection::PoincareSection(Kind kind, const Problem& problem, SweptDuration wait)
    : kind_(kind), space_(problem), field_(problem), system_(problem), wait_(std::move(wait)) {}

PoincareSection PoincareSection::stroboscopic(const Problem& problem) {
  return {Kind::stroboscopic, problem, {}};
}

PoincareSection PoincareSection::surface(const Problem& problem, Expr left, Expr right,
                                         int direction, SweptDuration wait) {
  const Model& model = problem.model;
  PoincareSection section(Kind::surface, problem, std::move(wait));
  System& system = section.system_;
  system.timed_events = (left - right).uses(Op::time);
  if (left.op() == Op::state && model.angle_index(left.index()) >= 0) {
    // An angle crosses its value once a turn: where sin(angle) = 0 and cos(angle) > 0.
    const Expr angle = left - model.unwrapped(right);
    system.add_surface(call(Op::sin, angle), direction, call(Op::cos, angle));
  } else {
    system.add_surface(model.unwrapped(left - right), direction);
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
  Expr guard = graph.number(0);
  for (int i = 0; i < std::ssize(model.states); ++i) {
    if (model.angle_index(i) < 0) {
      guard = guard - selector() * model.rates[i];
    }
  }
  Expr condition = graph.number(1);
  for (const int state : model.angles) {
    const Expr sense = selector();
    guard = guard + sense * call(Op::sin, graph.leaf(Op::state, state));
    condition =
        condition + 2 * call(Op::abs, sense) * (-1 + call(Op::cos, graph.leaf(Op::state, state)));
  }
  PoincareSection section(Kind::automatic, problem, std::move(wait));
  section.selectors_ = std::move(selectors);
  section.system_.add_surface(guard, 1, model.angles.empty() ? Expr() : condition).ignores_jitter =
      true;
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
