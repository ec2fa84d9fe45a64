// Most of these use the interpreter, so that the sanitizers check the steppers. same_bits_test.cpp
// shows that compiled kernels give the same bits.
#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "backends/odeint/odeint.hpp"
#include "support/orbits.hpp"

namespace chaosweep::testing {
namespace {

double worst_error(const CheckedJob& job, const Settings& settings, const Segment& segment) {
  const Orbits exact = run_segment(*reference_flow(system_of(job), 1e-18), job, segment);
  const Orbits ours = run_segment(*interpreted_flow(system_of(job), settings), job, segment);
  double worst = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    EXPECT_EQ(ours.recorded(i), segment.stops);
    EXPECT_EQ(exact.recorded(i), segment.stops);
    for (int stop = 0; stop < ours.recorded(i); ++stop) {
      for (int state = 0; state < system_of(job).states(); ++state) {
        worst = std::max(worst, std::abs(ours.sample(i, stop).variables()[state] -
                                         exact.sample(i, stop).variables()[state]));
      }
    }
  }
  return worst;
}

class SmoothFunction : public ::testing::TestWithParam<const char*> {};

TEST_P(SmoothFunction, HasAnErrorThatFallsWithTheTolerance) {
  const CheckedJob job = job_with(
      std::string("x'' = -x - x'/5 + ") + GetParam(),
      "parameters.u = '0.7*sin(x + t)'\nobservables.seen = 'u'\nsweep.x = [-1, 0, 0.3, 1.1]");
  for (const Method method :
       {method_named("taylor"), method_named("dop853"), method_named("dopri5")}) {
    double before = HUGE_VAL;
    for (const double tolerance : {1e-5, 1e-8, 1e-11}) {
      const double error = worst_error(job, {.method = method, .tolerance = tolerance},
                                       {.from = 0.7, .spacing = 0.7, .stops = 6});
      EXPECT_LT(error, 200 * tolerance) << method.name;
      EXPECT_LT(error, before / 10) << method.name;
      before = error;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Language, SmoothFunction,
                         ::testing::Values("sin(x)", "cos(x*x')", "tan(u)", "asin(u)", "acos(u)",
                                           "atan(x)", "atan2(x, 2 + u)", "sinh(u)", "cosh(u)",
                                           "tanh(2*x)", "exp(-x^2)", "log(2 + x^2)",
                                           "sqrt(1 + x^2)", "(2 + u)^-1.5", "(2 + u)^u", "2^u",
                                           "x/(2 + u)", "-x^5", "(2 + u)^-3", "t*cos(3*t + 1)/4",
                                           "sin(t^2)", "(2 + u)^2.5", "(2 + u)^0.3",
                                           "x*cos(2*t) + sin(2*t) - 3*cos(t/2)"),
                         [](const auto& each) { return std::to_string(each.index); });

TEST(Taylor, CrossesASparseSeriesAtEveryOrder) {
  const CheckedJob job = job_with("x'' = -x^3", "sweep.x = [0, 1e-14]\ninitial.x_dot = 1");
  for (int order = 5; order <= 22; ++order) {
    const Orbits orbits = run_segment(
        *interpreted_flow(system_of(job), {.tolerance = 1e-12, .order = order}), job, {.from = 10});
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      EXPECT_NEAR(orbits.sample(i, 0).variables()[0], -0.6399287095, 1e-9) << order;
      EXPECT_NEAR(orbits.sample(i, 0).variables()[1], -0.9571579235, 1e-9) << order;
    }
  }
}

/// Equations of the first, second and third order, with a drive whose period is `T`.
class CorrectedStep : public ::testing::TestWithParam<const char*> {};

TEST_P(CorrectedStep, GainsThreeOrders) {
  // With a tolerance of 0.5 and scales of 1, each period is a single step.
  const auto error = [&](const char* period, int order) {
    const std::string equations = std::string(GetParam()) + "\nz' = 1e-30*cos(2*pi*t/T)";
    std::string keys =
        std::string("model.period = 'T'\nsweep.x = [0.3, 0.7, 1.1]\nparameters.T = ") + period;
    const CheckedJob unscaled = job_with(equations, keys);
    for (const std::string& state : unscaled.problem->model.states) {
      keys += "\nscales." + state + " = 1";
    }
    const CheckedJob job = job_with(equations, keys);
    return worst_error(job, {.tolerance = 0.5, .order = order},
                       {.from = 1, .unit = TimeUnit::periods});
  };
  // At higher orders the error reaches rounding before its slope can be measured. Without the
  // correction the slope would be order + 1.
  constexpr int order = 4;
  EXPECT_NEAR(std::log2(error("0.16", order) / error("0.08", order)), order + 4, 0.5);
}

TEST_P(CorrectedStep, KeepsTheToleranceWithinTheStep) {
  const CheckedJob job = job_with(GetParam(), "sweep.x = [0.3, 0.7, 1.1]");
  for (const double tolerance : {1e-4, 1e-7, 1e-10, 1e-13}) {
    EXPECT_LT(
        worst_error(job, {.tolerance = tolerance}, {.from = 0.01, .spacing = 0.01, .stops = 150}),
        tolerance);
  }
}

TEST_P(CorrectedStep, PutsCrossingsOnTheirSurface) {
  const CheckedJob job =
      job_with(std::string(GetParam()) + "\nz' = 2 + sin(x)", "sweep.x = [0.3, 0.7, 1.1]");
  System system = system_of(job);
  const int z = system.states() - 1;
  system.add_surface(call(Op::sin, 3 * system.graph().leaf(Op::state, z)));
  for (const double tolerance : {1e-7, 1e-10, 1e-13}) {
    const Orbits orbits =
        run_segment(*interpreted_flow(system, {.tolerance = tolerance}), job,
                    {.from = 0.1, .spacing = 10, .stops = 2, .watch = Watch::surface});
    for (std::size_t i = 0; i < orbits.size(); ++i) {
      ASSERT_EQ(orbits.recorded(i), 2);
      EXPECT_NEAR(orbits.sample(i, 1).variables()[z], 4 * std::numbers::pi / 3, 4 * tolerance);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Taylor, CorrectedStep,
                         ::testing::Values("x' = y - x^2\ny' = 1 - x*y - sin(2*x)",
                                           "x'' = 1 - 2*sin(x) - x'/2 - x*x'",
                                           "x' = y\ny' = w\nw' = 1 - w - 2*y - 3*sin(x)"),
                         [](const auto& each) { return std::to_string(each.index + 1); });

// The correction is inaccurate if a step is long compared with a fast decay, or ends near a pulse.
TEST(Taylor, KeepsTheToleranceWhereTheCorrectionIsPoor) {
  for (const auto& [equations, duration] : {std::pair{"x' = -300*(x - cos(t))", 2.0},
                                            {"x'' = -x - 3*x'", 60.0},
                                            {"x' = 20*x*(1 - x)", 3.0},
                                            {"x'' = -x - tanh(50*x')/5", 10.0},
                                            {"x' = 1/(1 + 1e4*(t - 1)^2)", 2.0}}) {
    const CheckedJob job = job_with(equations, "sweep.x = [0.1, 0.6, 1.3]");
    for (const double tolerance : {1e-3, 1e-6, 1e-10}) {
      const Segment segment{.from = duration / 97, .spacing = duration / 97, .stops = 97};
      EXPECT_LT(worst_error(job, {.tolerance = tolerance}, segment), 2 * tolerance) << equations;
    }
  }
}

TEST(Taylor, SeesEveryPulseOfAHighPowerOfASinusoid) {
  for (const int power : {10, 40, 200, 1000}) {
    // Wallis's formula for the mean of sin^power.
    double mean = 1;
    for (int k = 2; k <= power; k += 2) {
      mean *= (k - 1.0) / k;
    }
    for (const std::string angle : {"sin(t)", "cos(y + 1)"}) {
      const CheckedJob job = job_with("x' = " + angle + "^" + std::to_string(power) + "\ny' = 1");
      for (const double tolerance : {1e-5, 1e-10}) {
        const double duration = 20 * std::numbers::pi;
        const Orbits orbits = run_segment(
            *interpreted_flow(system_of(job), {.tolerance = tolerance}), job, {.from = duration});
        // Each of the 20 pulses may add an error of the tolerance times y. The smallest pulse has
        // the area 0.08, so a missed one is noticed.
        EXPECT_NEAR(orbits.sample(0, 0).variables()[0], mean * duration, 20 * duration * tolerance)
            << angle << power;
      }
    }
  }
}

TEST(Flow, FailsALaneThatBlowsUpAndNoOther) {
  const CheckedJob job = job_with("x' = x^2*cos(t)", "sweep.x = [0.1, 0.5, 2, -0.5]");
  for (const Method method :
       {method_named("taylor"), method_named("dop853"), method_named("odeint-dopri5")}) {
    const Orbits orbits =
        run_segment(*Engine{}.compile({system_of(job), {.method = method, .tolerance = 1e-13}}, 4),
                    job, {.from = 1000});
    EXPECT_NEAR(orbits.sample(0, 0).variables()[0], 0.1090141577, 1e-8);
    EXPECT_NEAR(orbits.sample(1, 0).variables()[0], 0.8524273803, 1e-8);
    EXPECT_NEAR(orbits.sample(3, 0).variables()[0], -0.3537469445, 1e-8);
    EXPECT_EQ(orbits.status(2), Status::not_finite);
    EXPECT_NEAR(orbits.records()[2].phase, std::numbers::pi / 6, 1e-8);
  }
}

TEST(Flow, StopsAtTheStepLimit) {
  const CheckedJob job = job_with("x'' = -x", "initial.x = 1");
  for (const Method method : {method_named("taylor"), method_named("dopri5"), method_named("rk4"),
                              method_named("odeint-rkf78")}) {
    const Orbits orbits = run_segment(
        *interpreted_flow(system_of(job), {.method = method, .step = {0.1}, .max_steps = 77}), job,
        {.from = 1000});
    EXPECT_EQ(orbits.status(0), Status::step_limit);
    EXPECT_EQ(orbits.records()[0].steps, 77);
  }
}

TEST(FixedStep, ConvergesAtItsOrder) {
  const CheckedJob job = job_with("x'' = -sin(x) + cos(2*t)/3", "sweep.x = [0.5, 2]");
  for (const auto& [method, order] : {std::pair{method_named("verlet"), 2},
                                      {method_named("rk4"), 4},
                                      {method_named("odeint-rk4"), 4},
                                      {method_named("yoshida6"), 6}}) {
    const double coarse = worst_error(job, {.method = method, .step = {0.1}}, {.from = 4});
    const double fine = worst_error(job, {.method = method, .step = {0.05}}, {.from = 4});
    EXPECT_NEAR(std::log2(coarse / fine), order, 0.25) << method.name;
    EXPECT_LT(worst_error(job, {.method = method, .step = {0.05}}, {.from = 4.02}), 3 * fine + 1e-9)
        << method.name;
  }
}

}  // namespace
}  // namespace chaosweep::testing
