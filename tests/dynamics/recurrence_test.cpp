#include <array>
#include <numbers>

#include <gtest/gtest.h>

#include "dynamics/exponents.hpp"
#include "dynamics/recurrence.hpp"

namespace chaosweep {
namespace {

constexpr double half_turn = std::numbers::pi;

TEST(StateSpace, MeasuresAnglesTheShortWayRound) {
  const StateSpace cylinder(2, {0});
  const std::array a{3.1, 3.1};
  const std::array b{-3.1, -3.1};
  const Scales scales{1, 2};
  EXPECT_NEAR(cylinder.difference(0, a.data(), b.data(), scales.data()), 6.2 - 2 * half_turn,
              1e-15);
  EXPECT_DOUBLE_EQ(cylinder.difference(1, a.data(), b.data(), scales.data()), 3.1);
  std::array point{5 * half_turn + 0.5, 9.0};
  double turns = 1;
  cylinder.wrap(point.data(), &turns);
  EXPECT_NEAR(point[0], 0.5 - half_turn, 1e-14);
  EXPECT_EQ(point[1], 9);
  EXPECT_EQ(turns, 4);
}

TEST(SectionPoints, CountWholeTurnsPerReturn) {
  const StateSpace circle(1, {0});
  SectionPoints points(circle);
  for (int n = 0; n <= 6; ++n) {
    std::array<double, 3> point{-2 * half_turn * n * 2 / 3, 0, 1.0 * n};
    circle.wrap(point.data(), &point[1]);
    points.add(point.data());
  }
  EXPECT_EQ(winding_numbers(circle, points, 3), std::vector{-2.0 / 3});
  points.keep_last(2);
  EXPECT_EQ(points.time(0), 5);
  EXPECT_NEAR(turns_between(circle, points[0], points[1], 0), -2.0 / 3, 1e-15);
}

/// What 256 iterates of the logistic map show, after a transient.
Recurrence logistic_recurrence(double r, int transient) {
  const StateSpace line(1, {});
  SectionPoints points(line);
  std::array<double, 2> point{0.3, 0};
  for (int n = 0; n < transient + 256; ++n) {
    point = {r * point[0] * (1 - point[0]), 1.0 * n};
    points.add(point.data());
  }
  points.keep_last(256);
  return find_recurrence({line, {1}}, points, 64, 1e-13);
}

TEST(Recurrence, FindsTheLogisticMapsPeriods) {
  for (const auto& [r, period] : std::vector<std::pair<double, int>>{
           {2.8, 1}, {3.2, 2}, {3.5, 4}, {3.555, 8}, {3.74, 5}, {3.835, 3}}) {
    EXPECT_EQ(logistic_recurrence(r, 5000).period, period) << r;
  }
}

TEST(Recurrence, FindsNothingInChaos) {
  const Recurrence found = logistic_recurrence(3.9, 5000);
  EXPECT_EQ(found.period, 0);
  EXPECT_EQ(found.candidate, 0);
  EXPECT_FALSE(found.changing);
}

TEST(Recurrence, DoesNotTakeASlowSpiralForADoubledPeriod) {
  // The fixed point's multiplier is -0.999, so points two apart are far closer than neighbours.
  for (const int transient : {0, 5000, 12000}) {
    const Recurrence found = logistic_recurrence(2.999, transient);
    EXPECT_EQ(found.period, 0) << transient;
    EXPECT_EQ(found.candidate, 2) << transient;
    EXPECT_TRUE(found.changing) << transient;
  }
}

TEST(Exponents, GiveTheKaplanYorkeDimension) {
  const std::vector<Estimate> lorenz{{0.9056, 1e-3}, {1e-4, 1e-3}, {-14.5723, 1e-3}};
  EXPECT_NEAR(kaplan_yorke(lorenz), 2.06215, 1e-5);
  EXPECT_EQ(kaplan_yorke(std::vector<Estimate>{{-1e-4, 1e-3}, {-1, 1e-3}}), 1);
  EXPECT_EQ(kaplan_yorke(std::vector<Estimate>{{-0.5, 1e-3}, {-1, 1e-3}}), 0);
}

TEST(Exponents, HaveTheStandardErrorOfTheirMean) {
  const Estimate estimate = estimate_mean({1, 3, 5, 7});
  EXPECT_EQ(estimate.mean, 4);
  EXPECT_DOUBLE_EQ(estimate.error, std::sqrt(5.0 / 3));
}

}  // namespace
}  // namespace chaosweep
