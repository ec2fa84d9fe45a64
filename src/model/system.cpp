#include "model/system.hpp"

#include <algorithm>

#include "expression/magnitude.hpp"
#include "model/mean_field.hpp"
#include "model/overflow.hpp"

namespace chaosweep {

System::System(const Problem& problem)
    : rates(with_mean_fields(without_nested_fractions(problem.model.is_map() ? problem.model.next
                                                                             : problem.model.rates),
                             problem.model.angles)),
      angles(problem.model.angles),
      scales(problem.model.scales),
      measured(graph().number(0)),
      parameters(problem.parameter_ranges()),
      is_momentum(problem.model.is_momentum),
      period(problem.model.period),
      is_map(problem.model.is_map()),
      driven(problem.driven()),
      timed_events(driven && !problem.repeats()) {
  for (int i = 0; i < states(); ++i) {
    initial_states.push_back(graph().leaf(Op::state, i));
    if (problem.model.angle_index(i) < 0) {
      bounded.push_back(i);
    }
  }
  for (const Reset& reset : problem.model.resets) {
    const int condition = reset.condition ? add_condition(reset.condition) : -1;
    Event& event = events.emplace_back(Event{reset.every ? graph().leaf(Op::time) : reset.guard,
                                             add_discrete(graph().number(1)), Outcome::restart,
                                             reset.direction, condition});
    event.cause = Event::Cause::reset;
    event.every = reset.every;
    for (const auto& [state, value] : reset.values) {
      event.assignments.push_back({state, value});
    }
  }
}

System System::moved_to(Graph& copy) const {
  System moved = *this;
  const auto move = [&](auto&... expressions) {
    ((expressions = expressions ? Expr(&copy, expressions.id()) : Expr()), ...);
  };
  const auto move_assignments = [&](std::vector<Assignment>& assignments) {
    for (auto& [target, value] : assignments) {
      move(target, value);
    }
  };
  for (std::vector<Expr>* list : {&moved.rates, &moved.plain_rates, &moved.initial_states,
                                  &moved.scales, &moved.forcing_tests, &moved.discrete}) {
    std::ranges::for_each(*list, move);
  }
  for (Event& event : moved.events) {
    move(event.guard, event.side, event.every, event.mark, event.moving, event.offset, event.awake,
         event.moments);
    move_assignments(event.assignments);
  }
  move_assignments(moved.post_step);
  move(moved.longest_step, moved.measured, moved.barred, moved.direction, moved.period);
  // These have served to make the events and `post_step`.
  moved.holds.clear();
  moved.tangents = {.count = tangents.count};
  return moved;
}

bool System::has_resets() const {
  return std::ranges::count(events, Event::Cause::reset, &Event::cause) > 0;
}

System reversed(System system) {
  if (!system.direction) {
    return system;
  }
  const Expr time = system.graph().leaf(Op::time);
  const std::map<Expr, Expr> own_time{{time, system.direction * time}};
  system.set_functions(replace(system.functions(), own_time));
  system.discrete = replace(system.discrete, own_time);
  for (Expr& rate : system.rates) {
    rate = system.direction * rate;
  }
  return system;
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

Event& System::add_surface(Expr guard, int sense, Expr condition) {
  const int number = condition ? add_condition(condition) : -1;
  return events.emplace_back(
      Event{guard, add_discrete(call(Op::sign, guard)), Outcome::record, sense, number});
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

namespace {

std::vector<Expr> sizes_in(const System& system, std::span<const Expr> functions) {
  const std::vector<Expr>& scales = system.scales;
  const auto of_leaf = [&](Expr leaf) {
    if (leaf.op() == Op::state && scales[leaf.index()]) {
      return call(Op::max, absolute(leaf), scales[leaf.index()]);
    }
    const bool angle =
        leaf.op() == Op::state && std::ranges::binary_search(system.angles, leaf.index());
    return angle ? leaf.graph().number(1) : absolute(leaf);
  };
  return magnitudes(functions, of_leaf, Sines::bounded);
}

}  // namespace

std::vector<Expr> System::guard_sizes() const {
  const std::vector<Expr> all = functions();
  return sizes_in(*this, std::span(all).subspan(states()));
}

Expr System::size_of(Expr function) const {
  return sizes_in(*this, {&function, 1})[0];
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
