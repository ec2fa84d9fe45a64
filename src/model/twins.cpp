#include "model/twins.hpp"

#include <algorithm>
#include <numbers>

#include "expression/logic.hpp"

namespace chaosweep {

System with_twin(System system, std::span<const Expr> offsets) {
  const int states = system.states();
  for (int i = 0; i < states; ++i) {
    system.add_state(system.initial_states[i] + offsets[i], system.scales[i]);
  }
  for (const int state : std::vector(system.bounded)) {
    system.bounded.push_back(state + states);
  }
  for (const int angle : std::vector(system.angles)) {
    system.angles.push_back(angle + states);
  }
  for (int i = 0; i < states; ++i) {
    system.rates[states + i] = of_twin(system, system.rates[i]);
  }
  const int events = static_cast<int>(system.events.size());
  std::vector<int> twin_of(events);
  for (int e = 0; e < events; ++e) {
    Event event = system.events[e];
    for (auto& [target, value] : event.assignments) {
      target = of_twin(system, target);
      value = of_twin(system, value);
    }
    // Both meet an event of time alone at the same instant.
    if (event.outcome != Outcome::none && !event.guard.uses(Op::state) && event.condition < 0) {
      std::ranges::copy(event.assignments, std::back_inserter(system.events[e].assignments));
      continue;
    }
    event.guard = of_twin(system, event.guard);
    event.side = system.add_discrete(system.discrete[event.side.index()]);
    event.condition = event.condition < 0 ? -1 : twin_of[event.condition];
    twin_of[e] = static_cast<int>(system.events.size());
    system.events.push_back(std::move(event));
  }
  return system;
}

Expr twin_gap(const System& doubled, int state) {
  const auto gap = [&](Expr leaf) { return of_twin(doubled, leaf) - leaf; };
  const Expr plain = gap(doubled.graph().leaf(Op::state, state));
  const auto angle = std::ranges::find(doubled.angles, state);
  if (angle == doubled.angles.end()) {
    return plain;
  }
  const Expr turns =
      doubled.graph().leaf(Op::turns, static_cast<int>(angle - doubled.angles.begin()));
  return plain + 2 * std::numbers::pi * gap(turns);
}

Expr squared_gap(System& doubled, int state, Expr unit) {
  Graph& graph = doubled.graph();
  const Expr gap = twin_gap(doubled, state) / unit;
  const Expr own = graph.leaf(Op::state, state);
  const Expr twin = of_twin(doubled, own);
  Expr lead;
  Expr before;
  for (Event& event : doubled.events) {
    const auto sets = [&](Expr leaf) {
      return std::ranges::count(event.assignments, leaf, &Assignment::target) > 0;
    };
    if (sets(own) != sets(twin)) {
      lead = lead ? lead : doubled.add_discrete(graph.number(0));
      before = before ? before : doubled.add_discrete(graph.number(0));
      const double sense = sets(own) ? 1 : -1;
      event.assignments.push_back({before, sets(own) ? own : twin});
      event.assignments.push_back({lead, call(Op::sign, sense + lead)});
    }
  }
  if (!lead) {
    return gap * gap;
  }
  const Expr behind = (choose(lead, twin, own) - before) / unit;
  return call(Op::min, gap * gap, choose(lead * lead, behind * behind, 1 + 2 * gap * gap));
}

Expr of_twin(const System& doubled, Expr expression) {
  return rewrite({&expression, 1}, [&](Expr original, Expr rebuilt) {
    const Op op = original.op();
    if (op != Op::state && op != Op::turns) {
      return rebuilt;
    }
    const int count = op == Op::state ? doubled.states() : static_cast<int>(doubled.angles.size());
    return doubled.graph().leaf(op, original.index() + count / 2);
  })[0];
}

}  // namespace chaosweep
