#include "model/holds.hpp"

#include <algorithm>

#include "expression/derivative.hpp"
#include "expression/logic.hpp"

namespace chaosweep {

Expr slope_along(Expr function, const std::map<Expr, Expr>& direction) {
  return differentiate({&function, 1}, [&](Expr leaf) {
    return direction.contains(leaf) ? direction.at(leaf) : Expr();
  })[0];
}

std::vector<Expr> constrained(std::vector<Expr> rates, Expr function,
                              std::map<Expr, Expr>& direction) {
  Gradient slopes = gradients({&function, 1})[0];
  Graph& graph = function.graph();
  std::erase_if(slopes, [&](const auto& entry) {
    return !direction.contains(graph.leaf(Op::state, entry.first));
  });
  const Expr rate = time_derivative(function, rates);
  const Expr norm = slope_along(function, direction);
  for (auto& [state, component] : direction) {
    component = component / norm;
    rates[state.index()] = rates[state.index()] - rate * component;
  }
  if (slopes.size() == 1) {
    const auto [state, slope] = *slopes.begin();
    rates[state] = graph.number(0);
    rates[state] = -time_derivative(function, rates) / slope;
    direction.at(graph.leaf(Op::state, state)) = 1 / slope;
  }
  return rates;
}

Event& add_release(System& system, Expr active, Expr margin) {
  const Expr one = system.graph().number(1);
  return system.events.emplace_back(Event{.guard = choose(active, margin, one),
                                          .side = system.add_discrete(one),
                                          .outcome = Outcome::restart,
                                          .assignments = {{active, system.graph().number(0)}},
                                          .cause = Event::Cause::jump,
                                          .awake = active});
}

Expr bias_of(const System& system, Expr guard, Expr side, double rounding) {
  return 16 * rounding * side * system.size_of(guard);
}

std::map<Expr, Expr> held_states(const System& system) {
  std::map<Expr, Expr> states;
  for (const Hold& hold : system.holds) {
    for (const auto& [function, direction] : hold.constraints) {
      const Expr miss = replace(function, states);
      for (const auto& [state, component] : direction) {
        Expr& value = states.try_emplace(state, state).first->second;
        value = value - call(Op::when, hold.active, miss * component);
      }
    }
  }
  return states;
}

}  // namespace chaosweep
