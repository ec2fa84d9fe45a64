#include "model/system.hpp"

#include <algorithm>

#include "expression/magnitude.hpp"
#include "model/overflow.hpp"

namespace chaosweep {

System::System(const Problem& problem)
    : rates(without_nested_fractions(problem.model.rates)),
      angles(problem.model.angles),
      scales(problem.model.scales),
      measured(graph().number(0)),
      parameters(problem.parameter_ranges()),
      driven(problem.driven()) {
  for (int i = 0; i < states(); ++i) {
    initial_states.push_back(graph().leaf(Op::state, i));
    if (problem.model.angle_index(i) < 0) {
      bounded.push_back(i);
    }
  }
}

int System::variable_of(Expr leaf) const {
  const int first =
      leaf.op() == Op::state ? 0 : (leaf.op() == Op::turns ? states() : first_discrete());
  return first + leaf.index();
}

int System::velocity_of(int state) const {
  const Expr rate = rates[state];
  // The rate is a velocity if it is the next state, or if its own rate is not a state.
  const bool position = rate.op() == Op::state && rates[rate.index()].op() != Op::state;
  const bool written_so = rate.op() == Op::state && rate.index() == state + 1;
  return position || written_so ? rate.index() : -1;
}

Expr System::add_state(Expr initial, Expr scale) {
  scales.push_back(scale);
  initial_states.push_back(initial);
  rates.push_back(graph().number(0));
  return graph().leaf(Op::state, states() - 1);
}

Expr System::add_discrete(Expr initial) {
  discrete.push_back(initial);
  return graph().leaf(Op::discrete, static_cast<int>(discrete.size()) - 1);
}

Expr System::event_argument(kernel::EventArgument argument) const {
  return graph().leaf(Op::unknown, argument);
}

int System::add_condition(Expr function) {
  events.push_back({function, add_discrete(graph().number(1)), Outcome::none});
  return static_cast<int>(events.size()) - 1;
}

Event& System::add_surface(Expr guard, int direction, Expr condition) {
  const int number = condition ? add_condition(condition) : -1;
  return events.emplace_back(
      Event{guard, add_discrete(call(Op::sign, guard)), Outcome::record, direction, number});
}

void System::add_exit(Expr guard) {
  timed_events = timed_events || guard.uses(Op::time);
  const auto number = std::ranges::count(events, Outcome::exit, &Event::outcome);
  events.push_back({.guard = guard,
                    .side = add_discrete(graph().number(-1)),
                    .outcome = Outcome::exit,
                    .label = static_cast<int>(number)});
}

std::vector<Expr> System::functions() const {
  std::vector<Expr> all = rates;
  std::ranges::transform(events, std::back_inserter(all), &Event::guard);
  return all;
}

std::vector<Expr> System::rate_sizes() const {
  std::vector<Expr> own = plain_rates.empty() ? rates : plain_rates;
  const bool divides = std::ranges::any_of(walk(own), [](Expr node) {
    const Expr below = node.operand(1);
    return node.op() == Op::divide && below.varies() && below.op() == Op::subtract;
  });
  for (int i = 0; i < states(); ++i) {
    // Near a 0/0, the rounding in a quotient passes any scale.
    const bool has_scale = scales[i] || std::ranges::count(angles, i) > 0;
    own[i] = has_scale && !divides ? graph().number(0) : own[i];
  }
  return magnitudes(own);
}

std::vector<Expr> System::guard_sizes() const {
  const std::vector<Expr> all = functions();
  const auto of_leaf = [&](Expr leaf) {
    if (leaf.op() == Op::state && scales[leaf.index()]) {
      return call(Op::max, absolute(leaf), scales[leaf.index()]);
    }
    const bool angle = leaf.op() == Op::state && std::ranges::count(angles, leaf.index()) > 0;
    return angle ? graph().number(1) : absolute(leaf);
  };
  return magnitudes(std::span(all).subspan(states()), of_leaf, Sines::bounded);
}

void System::avoid_overflow() {
  plain_rates = rates;
  set_functions(without_overflow(functions()));
}

void System::set_functions(std::span<const Expr> replacements) {
  for (std::size_t i = 0; i < replacements.size(); ++i) {
    (i < rates.size() ? rates[i] : events[i - rates.size()].guard) = replacements[i];
  }
}

AssignmentFormula::AssignmentFormula(const System& system,
                                     std::span<const Assignment> assignments) {
  std::vector<Expr> values;
  for (const auto& [target, value] : assignments) {
    places_.push_back(system.variable_of(target));
    values.push_back(value);
  }
  values_ = Formula(values);
}

}  // namespace chaosweep
