#include <numbers>

#include <gtest/gtest.h>

#include "dynamics/cycles.hpp"
#include "dynamics/periods.hpp"
#include "dynamics/vector_field.hpp"
#include "support/orbits.hpp"

namespace chaosweep::testing {
namespace {

/// A model with its section: stroboscopic if it is driven, and automatic if not.
struct Sectioned {
  Sectioned(const std::string& equations, const std::string& rest)
      : job(job_with(equations, rest)),
        section(job.problem->driven()
                    ? PoincareSection::stroboscopic(*job.problem)
                    : PoincareSection::automatic(*job.problem,
                                                 job.problem->duration(whole_value(100), "wait"))),
        flow(interpreted_flow(section.system(), job.settings)) {}

  PoincareMap map() { return {section, {*flow, monitor}}; }

  std::optional<Cycle> cycle_from_initial_condition(int returns) {
    const InitialCondition initial = job.problem->initial_condition(0);
    const Shot shot{initial, Limits(job.settings), returns, initial.clock.ticks(1),
                    section.field().scales().of_initial(initial)};
    return find_cycles(map(), {&shot, 1})[0];
  }

  CheckedJob job;
  PoincareSection section;
  std::unique_ptr<Flow> flow;
  Monitor monitor;
};

TEST(Cycles, AnUnstableCycleHasItsExactMultipliers) {
  // The cycle is x = -cos(t) / 2, and the free solutions are exp(t) and exp(-t).
  Sectioned saddle("x'' = x + cos(t)", "model.period = '2*pi'\ninitial.x = -0.4");
  const std::optional<Cycle> cycle = saddle.cycle_from_initial_condition(1);
  if (!cycle) {
    FAIL();
  }
  EXPECT_NEAR(cycle->points[0][0], -0.5, 1e-8);
  EXPECT_NEAR(cycle->points[0][1], 0, 1e-8);
  EXPECT_NEAR(cycle->multipliers.radius() / std::exp(2 * std::numbers::pi), 1, 1e-5);
  EXPECT_FALSE(cycle->attracts(1e-10));
}

TEST(Cycles, ADampedResonanceHasComplexMultipliers) {
  // The free solutions are exp((-0.1 +- 1.25 i) t).
  Sectioned focus("x'' = -0.2*x' - 1.5725*x + cos(t)", "model.period = '2*pi'\ninitial.x = 1.4");
  const std::optional<Cycle> cycle = focus.cycle_from_initial_condition(1);
  const std::optional<Cycle> twice = focus.cycle_from_initial_condition(2);
  if (!cycle || !twice) {
    FAIL();
  }
  EXPECT_NEAR(cycle->multipliers.values[0].real(), 0, 1e-5);
  EXPECT_NEAR(std::abs(cycle->multipliers.values[0].imag()), std::exp(-0.2 * std::numbers::pi),
              1e-5);
  EXPECT_TRUE(cycle->attracts(1e-10));
  EXPECT_TRUE(cycle->is_prime(focus.section.space(), 1e-10));
  EXPECT_FALSE(twice->is_prime(focus.section.space(), 1e-10));
}

TEST(Cycles, VanDerPolsHasItsPublishedAmplitudeAndPeriod) {
  Sectioned oscillator("x'' = (1 - x^2)*x' - x", "initial.x = 1.9");
  const std::optional<Cycle> cycle = oscillator.cycle_from_initial_condition(1);
  if (!cycle) {
    FAIL();
  }
  EXPECT_NEAR(cycle->points[0][0], 2.00861986087, 1e-8);
  EXPECT_NEAR(cycle->time(), 6.66328685932, 1e-8);
}

TEST(Periods, AreThoseOfTheForcedPendulumsDoublings) {
  Sectioned pendulum("x'' = -x'/2 - sin(x) + F*sin(2*t/3)",
                     "model.period = '3*pi'\nmodel.angles = ['x']\ninitial.x = 0.2\n"
                     "sweep.F = [1.35, 1.44, 1.465, 1.2]");
  std::vector<SectionOrbit> orbits;
  for (int point = 0; point < 4; ++point) {
    orbits
        .emplace_back(pendulum.job.problem->initial_condition(point), Limits(pendulum.job.settings),
                      SectionPoints(pendulum.section.space()))
        .transient = {50, TimeUnit::periods};
  }
  ReturnIterator iterator(pendulum.map(), std::move(orbits));
  iterator.advance(64);
  std::vector<int> lengths;
  for (const Period& period : find_periods(pendulum.map(), iterator, 16)) {
    lengths.push_back(period.length);
  }
  EXPECT_EQ(lengths, (std::vector{1, 2, 4, 0}));
}

TEST(RestPoints, OfTheLorenzSystemAreFoundStableOrNot) {
  const CheckedJob job =
      job_with("x' = 10*(y - x)\ny' = x*(r - z) - y\nz' = x*y - 8/3*z", "sweep.r = [10, 28]");
  const VectorField field(*job.problem);
  const std::array<double, 3> guess{7, 7, 20};
  for (const int point : {0, 1}) {
    const InitialCondition initial = job.problem->initial_condition(point);
    const double r = initial.parameters[0];
    const std::optional<RestPoint> rest = field.rest_point(initial, guess.data(), {10, 10, 10});
    if (!rest) {
      FAIL() << r;
    }
    EXPECT_NEAR(rest->state[0], std::sqrt(8.0 / 3 * (r - 1)), 1e-12);
    EXPECT_NEAR(rest->state[2], r - 1, 1e-12);
    // The Hopf bifurcation is at r = 24.74.
    EXPECT_EQ(rest->attracts(), r < 24.74);
    EXPECT_NEAR(field.divergence({initial.parameters.data(), guess.data()}), -41.0 / 3, 1e-13);
  }
}

}  // namespace
}  // namespace chaosweep::testing
