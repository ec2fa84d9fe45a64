#include <cmath>

#include <gtest/gtest.h>

#include "dynamics/linear.hpp"
#include "dynamics/newton.hpp"

namespace chaosweep {
namespace {

TEST(Linear, SolvesASystemThatNeedsPivoting) {
  const std::vector<double> x = solve({0, 2, 3, 1}, {4, 5}).value_or(std::vector<double>(2));
  EXPECT_NEAR(x[0], 1, 1e-15);
  EXPECT_NEAR(x[1], 2, 1e-15);
}

TEST(Linear, RefusesASingularSystem) {
  EXPECT_FALSE(solve({1, 2, 2, 4}, {1, 1}));
}

TEST(Linear, FindsComplexEigenvaluesByFallingModulus) {
  // A rotation scaled by 5 beside a stretch by 4.
  const Spectrum spectrum = spectrum_of({4, 0, 0, 0, -3, -4, 0, 4, -3}, 3);
  EXPECT_NEAR(spectrum.radius(), 5, 1e-14);
  EXPECT_NEAR(spectrum.abscissa(), 4, 1e-14);
  EXPECT_NEAR(spectrum.values[0].real(), -3, 1e-14);
  EXPECT_NEAR(std::abs(spectrum.values[0].imag()), 4, 1e-14);
  EXPECT_EQ(spectrum.values[1], std::conj(spectrum.values[0]));
  EXPECT_TRUE(std::isnan(spectrum_of({HUGE_VAL}, 1).radius()));
}

TEST(Linear, TraceLeavesOutTheNormalDirections) {
  const Matrix diagonal{1, 0, 0, 0, 2, 0, 0, 0, 4};
  EXPECT_DOUBLE_EQ(trace_along(diagonal, 3, {}), 7);
  // These two span the plane of the first two axes without being orthogonal.
  EXPECT_NEAR(trace_along(diagonal, 3, {3, 0, 0, 1, 1, 0}), 4, 1e-14);
}

/// Solves x^2 = square, and returns the number of steps.
int solve_square(Newton& newton, double square) {
  int steps = 0;
  for (; newton.running(); ++steps) {
    const double x = newton.point()[0];
    newton.step({2 * x}, {square - x * x});
  }
  return steps;
}

TEST(NewtonsMethod, DoublesItsDigitsAtEachStep) {
  const StateSpace line(1, {});
  Newton newton(line, {1}, {1}, {.tolerance = 1e-11, .max_iterations = 20});
  EXPECT_EQ(solve_square(newton, 2), 5);
  EXPECT_EQ(newton.state(), Newton::State::converged);
  EXPECT_NEAR(newton.point()[0], std::sqrt(2.0), 1e-15);
}

TEST(NewtonsMethod, GivesUpWithoutARootOrAfterALongStep) {
  const StateSpace line(1, {});
  Newton rootless(line, {0.3}, {1}, {.tolerance = 1e-11, .max_iterations = 20});
  EXPECT_LT(solve_square(rootless, -1), 30);
  EXPECT_EQ(rootless.state(), Newton::State::failed);
  Newton distant(line, {1}, {1}, {.tolerance = 1e-11, .max_iterations = 20, .max_step = 1});
  EXPECT_EQ(solve_square(distant, 100), 1);
  EXPECT_EQ(distant.state(), Newton::State::failed);
}

}  // namespace
}  // namespace chaosweep
