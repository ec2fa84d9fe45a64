// The parts of the analyses that need no integrator.
#include <gtest/gtest.h>

#include "analysis/basins/attractor.hpp"
#include "analysis/basins/measures.hpp"
#include "analysis/checkpoints.hpp"
#include "kernels/extremes.hpp"
#include "model/random.hpp"
#include "support/orbits.hpp"

namespace chaosweep::testing {
namespace {

using kernel::Extremes;

TEST(Clock, CountsWholePeriodsDespiteRounding) {
  const Clock clock(0.1);
  EXPECT_EQ(clock.ticks_covering({0.1 * 3}), 3);
  EXPECT_EQ(clock.ticks_within({0.3}), 3);
  EXPECT_EQ(clock.ticks_covering({0.31}), 4);
  EXPECT_EQ(clock.ticks_within({0.29}), 2);
  EXPECT_EQ(clock.time({5, TimeUnit::periods}), 0.5);
  EXPECT_EQ(Clock().in_ticks({7}).amount, 7);
}

TEST(Extremes, JitterAtRestAddsNoMaxima) {
  using enum Extremes::Kind;
  Extremes extremes(1e-8);
  extremes.add(end_point, 0, 0);
  for (int n = 0; n < 4; ++n) {
    extremes.add(maximum, 1 + 4 * n, 3);
    extremes.add(minimum, 3 + 4 * n, -1);
  }
  for (int n = 0; n < 9; ++n) {
    extremes.add(maximum, 20 + n, -1 + 1e-12);
    extremes.add(minimum, 20.5 + n, -1);
  }
  EXPECT_EQ(extremes.amplitude(), 2);
  EXPECT_EQ(extremes.cycle_time(), 4);
}

/// Seeded points on a circle about the origin.
std::vector<double> ring_points(double radius, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> points;
  for (int i = 0; i < 20000; ++i) {
    const double angle = random.between(0, 6.2832);
    points.insert(points.end(), {radius * std::cos(angle), radius * std::sin(angle)});
  }
  return points;
}

TEST(Cells, CoverASetAndLittleElse) {
  const std::optional<Cells> cells = Cells::fit(2, ring_points(1, 1), ring_points(1, 2));
  if (!cells) {
    FAIL();
  }
  EXPECT_TRUE(cells->contains(std::array{0.6, 0.8}.data()));
  EXPECT_FALSE(cells->contains(std::array{0.57, 0.76}.data()));
  EXPECT_FALSE(Cells::fit(2, ring_points(1, 1), ring_points(0.2, 2)));
}

/// The entropy, the boundary's entropy and the uncertainty exponent of a 64 by 64 map.
std::vector<double> measures_of(const std::function<int(int row, int column)>& label) {
  const std::string axis = " = { from = 0, to = 1, points = 64 }\n";
  const CheckedJob job = job_with("x' = -x\ny' = -y", "sweep.x" + axis + "sweep.y" + axis);
  const Slices slices(*job.problem, system_of(job));
  BasinMeasures measures(slices, 4);
  for (int point = 0; point < 64 * 64; ++point) {
    measures.add(label(point / 64, point % 64));
  }
  std::vector<double> values;
  for (const Table& table : measures.tables()) {
    values.push_back(table.numbers[0]);
  }
  return values;
}

TEST(BasinMeasures, TellASmoothBoundaryFromARiddledOne) {
  const std::vector<double> smooth = measures_of([](int row, int) { return row < 30 ? 0 : 1; });
  EXPECT_NEAR(smooth[0], std::log(2.0) / 16, 1e-15);
  EXPECT_NEAR(smooth[1], std::log(2.0), 1e-15);
  EXPECT_NEAR(smooth[2], 1, 0.07);
  Random random(1);
  EXPECT_NEAR(measures_of([&](int, int) { return static_cast<int>(random.below(2)); })[2], 0, 0.03);
}

CheckedJob followed_both_ways() {
  return parse_job(
      "model.name = 'forced-pendulum'\nsweep.F_d = [1.2, 1.0, 1.1]\n"
      "bifurcation = { follow = 'both', keep = 0 }",
      "test");
}

TEST(Follow, GoesUpByValueAndThenBackDown) {
  const CheckedJob job = followed_both_ways();
  EXPECT_EQ(line_runs(job.problem->grid, Follow::both),
            (std::vector<std::vector<std::int64_t>>{{2, 4, 0, 1, 5, 3}}));
}

TEST(Checkpoints, AreRestoredInAnyOrderUpToAGap) {
  const CheckedJob job = followed_both_ways();
  const std::vector<std::int64_t> points{0, 1, 2, 3, 4, 5};
  TileProgress running(*job.analyses[0], points);
  std::vector<Bytes> saved;
  for (int step = 0; step < 4; ++step) {
    running.tile.status[running.rows(step)[0]] = Status::ok;
    running.ended = {job.problem->initial_condition(0)};
    running.ended[0].state[1] = step;
    ++running.done;
    saved.push_back(running.checkpoint_from(step));
  }
  TileProgress resumed(*job.analyses[0], points);
  resumed.restore(std::vector{saved[3], saved[1], saved[0]});
  EXPECT_EQ(resumed.done, 2);
  EXPECT_EQ(resumed.ended[0].state[1], 1);
  EXPECT_EQ(std::ranges::count(resumed.tile.status, Status::ok), 2);
  EXPECT_EQ(resumed.tile.status[4], Status::ok);
}

}  // namespace
}  // namespace chaosweep::testing
