#include "model/resets.hpp"

#include <algorithm>

#include "expression/derivative.hpp"
#include "expression/logic.hpp"
#include "expression/magnitude.hpp"
#include "model/continuity.hpp"
#include "model/holds.hpp"
#include "model/impacts.hpp"
#include "model/sliding.hpp"
#include "model/switches.hpp"

namespace chaosweep {
namespace {

class Resets {
 public:
  Resets(System& system, double rounding)
      : system_(system),
        graph_(system.graph()),
        rounding_(rounding),
        inwards_(system.event_argument(kernel::new_side)) {
    for (int e = 0, count = static_cast<int>(system.events.size()); e < count; ++e) {
      if (system.events[e].cause == Event::Cause::reset) {
        impacts_[e] = Impact::add_to(system, e);
        set_initial_side(e);
      }
    }
  }

  /// To be called once the field is final.
  void finish() {
    for (const auto& [e, impact] : impacts_) {
      Event& event = system_.events[e];
      const Values states = impact ? impact->after(inwards_) : state_values(event);
      mark_stops(event, states);
      leave_holds(event, e);
      std::erase_if(event.assignments,
                    [](const Assignment& each) { return each.target.op() == Op::state; });
      for (const auto& [state, value] : states) {
        event.assignments.push_back({state, value});
      }
      if (event.every) {
        schedule_kicks(event);
      } else {
        set_side(event, impact, states);
      }
    }
  }

 private:
  void set_initial_side(int e) {
    const Event& event = system_.events[e];
    if (event.every) {
      return;
    }
    const std::optional<Impact>& impact = impacts_.at(e);
    const Expr guard = event.guard;
    const Expr inwards = event.direction != 0
                             ? graph_.number(event.direction)
                             : call(Op::sign, time_derivative(guard, system_.rates));
    const Expr allowed =
        event.condition < 0 ? graph_.number(1) : is_positive(system_.events[event.condition].guard);
    Expr blocks = graph_.number(0);
    if (event.direction != 0) {
      const Expr after = replace(guard, state_values(event));
      blocks = allowed *
               (impact ? impact->is_wall(inwards)
                       : (on_surface(after, guard).is(0) ? blocks : is_positive(-inwards * after)));
      const Expr beyond =
          system_.at_launch(blocks * is_positive(inwards * guard - 1e-9 * system_.size_of(guard)));
      system_.barred = system_.barred ? system_.barred + beyond : beyond;
    }
    Expr before = blocks * is_positive(system_.origin());
    if (event.is_section && std::ranges::count(system_.events, true, &Event::is_section) == 1) {
      before = either(before, is_positive(-1 + system_.origin()));
    }
    if (impact && event.direction != 0) {
      const Expr contact = system_.at_launch(allowed * impact->starts_in_contact(system_, inwards));
      system_.discrete[system_.holds[impact->hold].active.index()] = contact;
      before = either(before, contact);
    }
    system_.discrete[event.side.index()] =
        system_.at_launch(choose(before, -inwards, call(Op::sign, guard)));
  }

  void set_side(Event& event, const std::optional<Impact>& impact, const Values& states) {
    const Expr guard = event.guard;
    const Expr after = replace(guard, states);
    if (!impact && !on_surface(after, guard).is(0)) {
      event.assignments.push_back({event.side, call(Op::sign, after)});
      return;
    }
    const Expr onwards =
        is_positive(inwards_ * replace(time_derivative(guard, system_.rates), states));
    const Expr wall = impact ? impact->is_wall(inwards_) : graph_.number(0);
    const Expr side = choose(
        negation(wall) *
            either(onwards, is_positive(system_.event_argument(kernel::jumped) * absolute(after))),
        inwards_, -inwards_);
    const Expr bias = system_.add_discrete(graph_.number(0));
    event.assignments.push_back({event.side, side});
    event.assignments.push_back({bias, bias_of(system_, guard, side, rounding_)});
    event.guard = guard + bias;
    if (impact) {
      const Expr active = system_.holds[impact->hold].active;
      event.assignments.push_back(
          {active, impact->ends_in_contact(system_, states, inwards_, rounding_)});
      system_.events[impact->release].assignments.push_back(
          {bias, bias_of(system_, guard, event.side, rounding_)});
      event.guard = choose(active, event.side, event.guard);
    }
  }

  /// Kick k comes a few roundings after the time k T, so that a sample at that time is always taken
  /// before it.
  void schedule_kicks(Event& event) {
    const Expr time = graph_.leaf(Op::time);
    const Expr first = time / event.every;
    const Expr count =
        system_.add_discrete(-call(Op::floor, 32 * rounding_ * (1 + absolute(first)) - first));
    const Expr delay = 64 * rounding_ * (2 + absolute(count)) * event.every;
    event.guard = (count * event.every + delay) - time;
    event.assignments.push_back({count, 1 + count});
    if (system_.is_time_periodic()) {
      // The next kick is more than T ahead just when the time has been wrapped.
      const Expr wrapped = (count * event.every - time) - (event.every - 0.25 * delay);
      system_.post_step.push_back(
          {count,
           count - call(Op::when, wrapped, call(Op::floor, 0.5 + system_.period / event.every))});
    }
  }

  /// What the jump means to the system's surface.
  void mark_stops(Event& event, const Values& states) {
    Expr mark = graph_.number(event.is_section ? 1 : 0);
    const auto surface = std::ranges::find(system_.events, Outcome::record, &Event::outcome);
    if (surface != system_.events.end() && surface->moving) {
      const Expr sense =
          call(Op::sign, replace(surface->moving, state_values(event)) - surface->moving);
      mark = call(Op::when,
                  negation(is_positive(sense * surface->side)) *
                      negation(is_positive(static_cast<double>(-surface->direction) * sense)),
                  sense);
      event.assignments.push_back({surface->side, choose(sense * sense, sense, surface->side)});
    } else if (surface != system_.events.end()) {
      // A jump over a given surface is no crossing of it.
      const Expr change = replace(surface->guard, state_values(event)) - surface->guard;
      event.assignments.push_back(
          {surface->side, choose(absolute(change), call(Op::sign, replace(surface->guard, states)),
                                 surface->side)});
    }
    if (!mark.is(0)) {
      event.mark = system_.add_discrete(graph_.number(0));
      event.assignments.push_back({event.mark, mark});
    }
  }

  /// A reset that moves the orbit off a surface ends the sliding or the contact there.
  void leave_holds(Event& event, int own) {
    const Values values = state_values(event);
    for (const Hold& hold : system_.holds) {
      Expr change = graph_.number(0);
      for (const auto& [function, direction] : hold.constraints) {
        change = change + absolute(replace(function, values) - function);
      }
      if (hold.event == own || change.is(0)) {
        continue;
      }
      const Expr leaves = call(Op::when, change, hold.active);
      event.assignments.push_back({hold.active, hold.active - leaves});
      if (const Expr side = system_.events[hold.event].side; hold.constraints.size() == 1) {
        event.assignments.push_back(
            {side,
             choose(leaves, call(Op::sign, replace(hold.constraints[0].function, values)), side)});
      }
    }
  }

  System& system_;
  Graph& graph_;
  double rounding_;
  Expr inwards_;
  std::map<int, std::optional<Impact>> impacts_;  ///< By the events that are resets.
};

}  // namespace

System with_events(System system, double rounding, bool fail_at_branch_points) {
  system = with_switches(std::move(system), fail_at_branch_points);
  Resets resets(system, rounding);
  system = with_sliding(std::move(system), rounding);
  for (std::size_t e = 0; e < system.events.size() && !system.holds.empty(); ++e) {
    if (const Event event = system.events[e]; event.moving) {
      system.events[e].guard = time_derivative(event.moving, system.rates) + event.offset;
      if (!first_switch({&event.moving, 1}).empty()) {
        system = with_switches(std::move(system), false);
      }
    }
  }
  resets.finish();
  for (const auto& [state, value] : held_states(system)) {
    system.post_step.push_back({state, value});
  }
  return system;
}

}  // namespace chaosweep
