#include "model/impacts.hpp"

#include <algorithm>
#include <cmath>

#include "expression/derivative.hpp"
#include "expression/logic.hpp"
#include "expression/magnitude.hpp"
#include "model/continuity.hpp"
#include "model/holds.hpp"
#include "model/switches.hpp"

namespace chaosweep {
namespace {

/// A value below this, relative to its terms, is 0 within the error of a sample.
constexpr double indistinct = 1e-9;

Expr is_at_most(Expr value, Expr limit) {
  return Comparison{value, "<=", limit}.condition();
}

/// How the reset's changes grow with the first state that is a velocity of the guard.
Values impulse_of(const Values& values, Expr guard, Expr velocity, Expr& restitution) {
  for (const auto& entry : values) {
    const Expr pivot = entry.first;
    const Expr slope = derivative(velocity, pivot);
    if (slope.is(0) || !derivative(guard, pivot).is(0)) {
      continue;
    }
    Values impulse;
    for (const auto& [state, value] : values) {
      if (const Expr change = derivative(value - state, pivot);
          !change.is(0) && derivative(guard, state).is(0)) {
        impulse[state] = change;
      }
    }
    restitution = 1 + slope_along(velocity, impulse) / slope;
    return restitution.is(1) ? Values() : impulse;
  }
  return {};
}

}  // namespace

Values state_values(const Event& event) {
  Values values;
  for (const auto& [target, value] : event.assignments) {
    if (target.op() == Op::state) {
      values[target] = value;
    }
  }
  return values;
}

std::optional<Impact> Impact::add_to(System& system, int event) {
  Graph& graph = system.graph();
  Impact impact;
  impact.values_ = state_values(system.events[event]);
  const Expr guard = impact.guard_ = system.events[event].guard;
  if (system.events[event].every || !on_surface(replace(guard, impact.values_), guard).is(0)) {
    return {};
  }
  const std::vector<Expr> own(system.rates.begin(), system.rates.begin() + system.own_states());
  impact.velocity_ = time_derivative(guard, own);
  impact.acceleration_ = time_derivative(impact.velocity_, own);
  impact.kick_ = impulse_of(impact.values_, guard, impact.velocity_, impact.restitution_);
  if (impact.kick_.empty()) {
    return {};
  }
  const std::vector<Expr> pressed = constrained(own, impact.velocity_, impact.kick_);
  if (!first_switch(pressed).empty() && first_switch(own).empty()) {
    return {};
  }
  for (int i = 0; i < std::ssize(own); ++i) {
    const Expr state = graph.leaf(Op::state, i);
    if (!impact.kick_.contains(state) && !derivative(guard, state).is(0)) {
      impact.shift_[state] = slope_along(own[i], impact.kick_);
    }
  }
  const Expr active = system.add_discrete(graph.number(0));
  for (const auto& [state, component] : impact.kick_) {
    system.rates[state.index()] = choose(active, pressed[state.index()], own[state.index()]);
  }
  impact.hold = system.holds.size();
  system.holds.push_back(
      {active, {{guard, impact.shift_}, {impact.velocity_, impact.kick_}}, event});
  impact.release = system.events.size();
  add_release(system, active, -system.events[event].side * impact.acceleration_);
  return impact;
}

Expr Impact::is_wall(Expr inwards) const {
  Values incoming;
  for (const auto& [state, component] : kick_) {
    incoming[state] = state + (inwards * absolute(velocity_) - velocity_) * component;
  }
  const Expr outgoing = replace(replace(velocity_, values_), incoming);
  const Expr noise = 1e-6 * magnitudes({&velocity_, 1})[0];
  return is_at_most(inwards * outgoing, noise) *
         is_at_most(replace(restitution_, incoming), guard_.graph().number(1e-6));
}

Values Impact::after(Expr inwards) const {
  const Expr wall = is_wall(inwards);
  Values states;
  for (const auto& [state, component] : shift_) {
    states[state] = state - call(Op::when, wall, guard_ * component);
  }
  const Values on_the_wall = states;
  const Expr leaving = wall * is_positive(-inwards * velocity_);
  for (const auto& [state, value] : values_) {
    states[state] = choose(leaving, replace(state, on_the_wall), replace(value, on_the_wall));
  }
  return states;
}

Expr Impact::ends_in_contact(const System& system, const Values& states, Expr inwards,
                             double rounding) const {
  // The part of the orbit's time scale below which a flight is left out. The position is then wrong
  // by about its square.
  const double short_flight = std::min(256 * std::sqrt(rounding), 2e-3);
  const Expr speed = absolute(replace(velocity_, states));
  const Expr press = inwards * replace(acceleration_, states);
  Expr contact =
      is_wall(inwards) * is_positive(press) *
      either(is_at_most(2 * speed, short_flight * system.event_argument(kernel::span) * press),
             is_at_most(speed * speed, 128 * rounding * system.size_of(guard_) * press));
  // Two contacts that push on each other are not supported. Such an orbit ends with the step limit.
  for (const Hold& other : system.holds) {
    if (other.constraints.size() == 2 && other.active != system.holds[hold].active &&
        !slope_along(other.constraints[1].function, kick_).is(0)) {
      contact = contact * (1 - other.active);
    }
  }
  return contact;
}

Expr Impact::starts_in_contact(const System& system, Expr inwards) const {
  const auto vanishes = [&](Expr function) {
    return is_at_most(absolute(function), indistinct * system.size_of(function));
  };
  return vanishes(guard_) * vanishes(velocity_) * is_positive(inwards * acceleration_) *
         is_wall(inwards);
}

}  // namespace chaosweep
