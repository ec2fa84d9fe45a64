// Events are data, so every back end must handle one for which it has no special code.
#include <gtest/gtest.h>

#include <cmath>

#include "backends/odeint/odeint.hpp"
#include "support/orbits.hpp"

namespace chaosweep::testing {
namespace {

/// A flow from every back end, with Taylor's method and Runge-Kutta methods.
std::vector<std::unique_ptr<Flow>> every_flow(const System& system) {
  std::vector<std::unique_ptr<Flow>> flows;
  for (const char* name : {"taylor", "dop853", "odeint-dopri5"}) {
    const Settings settings{.method = method_named(name), .tolerance = 1e-12};
    flows.push_back(interpreted_flow(system, settings));
    flows.push_back(Engine().compile({system, settings}, 2));
  }
  flows.push_back(reference_flow(system, 1e-14));
  return flows;
}

TEST(Event, ResetsAStateInEveryBackEnd) {
  const CheckedJob job = job_with("x'' = -g", "parameters.g = 9.81\nsweep.x = [1, 4]");
  System ball = system_of(job);
  Graph& graph = ball.graph();
  const Expr speed = graph.leaf(Op::state, 1);
  const Expr impact_time = ball.add_discrete(graph.number(0));
  ball.events.push_back(
      {.guard = graph.leaf(Op::state, 0),
       .side = ball.add_discrete(graph.number(1)),
       .outcome = Outcome::restart,
       .direction = -1,
       .assignments = {{speed, -0.8 * speed}, {impact_time, graph.leaf(Op::time)}}});

  const double fall = std::sqrt(2 / 9.81);
  const auto flows = every_flow(ball);
  for (const std::unique_ptr<Flow>& flow : flows) {
    // From 1 the ball is at the top of its second bounce, and from 4 on its way up from its first.
    const Orbits orbits = run_segment(*flow, job, {.from = 3.24 * fall});
    const double* low = orbits.sample(0, 0).variables();
    const double* high = orbits.sample(1, 0).variables();
    EXPECT_NEAR(low[0], std::pow(0.8, 4), 1e-9) << flow->settings().method.name;
    EXPECT_NEAR(low[ball.variable_of(impact_time)], 2.6 * fall, 1e-9);
    EXPECT_NEAR(high[1], 9.81 * (1.6 - 1.24) * fall, 1e-9);
    EXPECT_NEAR(high[ball.variable_of(impact_time)], 2 * fall, 1e-9);
  }
  EXPECT_EQ(bits_of(run_segment(*flows[0], job, {.from = 2})),
            bits_of(run_segment(*flows[1], job, {.from = 2})));
}

TEST(Event, FiresOnlyInItsDirectionAndUnderItsCondition) {
  // x = cos t passes 0 downwards at t = pi/2 + 2 pi n, and upwards between those times.
  const CheckedJob job = job_with("x'' = -x", "initial.x = 1");
  System system = system_of(job);
  Graph& graph = system.graph();
  const Expr count = system.add_discrete(graph.number(0));
  const int late = system.add_condition(-5 + graph.leaf(Op::time));
  const Expr side = system.add_discrete(graph.number(1));
  system.events.push_back(
      {.guard = graph.leaf(Op::state, 0),
       .side = side,
       .outcome = Outcome::restart,
       .direction = -1,
       .condition = late,
       .assignments = {{count, 1 + count}, {side, system.event_argument(kernel::new_side)}}});

  for (const std::unique_ptr<Flow>& flow : every_flow(system)) {
    const Orbits orbits = run_segment(*flow, job, {.from = 25});
    EXPECT_EQ(orbits.sample(0, 0).variables()[system.variable_of(count)], 3)
        << flow->settings().method.name;
    EXPECT_NEAR(orbits.sample(0, 0).variables()[0], std::cos(25.0), 1e-9);
  }
}

}  // namespace
}  // namespace chaosweep::testing
