#include "model/system.hpp"

#include <algorithm>

namespace chaosweep {

using kernel::EventKind;

System::System(const Problem& problem)
    : rates(problem.model.rates),
      angles(problem.model.angles),
      parameters(problem.parameter_ranges()),
      driven(problem.driven()) {
  for (int i = 0; i < states(); ++i) {
    starts.push_back(graph().leaf(Op::state, i));
  }
}

int System::variable_of(Expr leaf) const {
  const int first =
      leaf.op() == Op::state ? 0 : (leaf.op() == Op::turns ? states() : first_memory());
  return first + leaf.index();
}

int System::velocity_of(int state) const {
  const Expr rate = rates[state];
  // In x' = y, y' = x neither counts, and in a chain only the last link does.
  const bool position = rate.op() == Op::state && rates[rate.index()].op() != Op::state;
  const bool written_so = rate.op() == Op::state && rate.index() == state + 1;
  return position || written_so ? rate.index() : -1;
}

Expr System::add_state(Expr start) {
  starts.push_back(start);
  rates.push_back(graph().number(0));
  return graph().leaf(Op::state, states() - 1);
}

Expr System::add_memory(Expr start) {
  memory.push_back(start);
  return graph().leaf(Op::memory, static_cast<int>(memory.size()) - 1);
}

int System::add_event(EventKind kind, Expr function, Expr side, int target) {
  events.push_back({kind, function, add_memory(side).index(), target});
  return static_cast<int>(events.size()) - 1;
}

void System::add_surface(Expr function, Expr gate) {
  const int gate_event = gate ? add_event(EventKind::gate, gate, graph().number(1)) : -1;
  add_event(EventKind::surface, function, call(Op::sign, function), gate_event);
}

void System::add_exit(Expr function) {
  timed_events = timed_events || function.uses(Op::time);
  const auto number = std::ranges::count(events, EventKind::exit, &Event::kind);
  add_event(EventKind::exit, function, graph().number(-1), static_cast<int>(number));
}

bool System::sees_phase_only() const {
  return driven && !timed_events;
}

std::vector<Expr> System::functions() const {
  std::vector<Expr> all = rates;
  std::ranges::transform(events, std::back_inserter(all), &Event::function);
  return all;
}

}  // namespace chaosweep
