#include "inspect/estimate.hpp"

#include <algorithm>

#include "job/tiling.hpp"

namespace chaosweep {
namespace {

constexpr double trial_seconds = 0.02;
constexpr std::int64_t trial_orbits = 96;
constexpr std::int64_t usual_lanes = 32;

/// Integrates growing fractions of the orbits' span until one takes `trial_seconds`, and
/// extrapolates to the whole span.
double seconds_for(const Analysis& analysis, const Integrator& integrator, const Batch& batch) {
  // One orbit that stalls must not hold up the estimate.
  const Limits limits(HUGE_VAL,
                      std::min<std::int64_t>(integrator.flow.settings().max_steps, 200'000));
  double seconds = 0;
  double fraction = 0x1p-60;
  for (; fraction <= 1 && seconds < trial_seconds; fraction *= 4) {
    const std::int64_t before = integrator.monitor.nanoseconds;
    Orbits orbits;
    for (std::size_t i = 0; i < batch.initial.size(); ++i) {
      integrator.flow.launch(orbits, batch.initial[i], limits, i);
      orbits.plan(i, one_sample({fraction * analysis.span(batch.initial[i])}));
    }
    integrator.run(orbits);
    seconds = static_cast<double>(integrator.monitor.nanoseconds - before) * 1e-9;
  }
  return seconds / (fraction / 4);
}

}  // namespace

Cost estimate_cost(const CheckedJob& job, const Sweep& sweep, int threads) {
  const auto point_bytes = static_cast<double>(job.layout.point_bytes());
  // Memory is that of the program, and for each thread a tile, its samples and its encoded record.
  constexpr double base_bytes = 30e6;
  constexpr double orbit_bytes = 20e3;
  Cost cost{0, 0,
            base_bytes + threads * static_cast<double>(job.layout.tile_size) *
                             (4 * point_bytes + orbit_bytes),
            point_bytes * static_cast<double>(job.layout.points())};
  for (std::size_t index = 0; index < job.analyses.size(); ++index) {
    const Analysis& analysis = *job.analyses[index];
    Batch batch;
    const std::int64_t orbits =
        std::min(orbits_in_flight(analysis, job.layout.tile_size), trial_orbits);
    for (const std::int64_t point : job.problem->grid.sample(orbits, 1)) {
      batch.initial.push_back(job.problem->initial_condition(point));
    }
    const auto count = std::ssize(batch.initial);
    const double each =
        seconds_for(analysis, sweep.integrator(index), batch) / static_cast<double>(count);
    cost.point_seconds += each;
    cost.orbit_seconds +=
        each *
        static_cast<double>(!job.settings.method.in_kernel() ? 1 : std::min(count, usual_lanes));
  }
  return cost;
}

}  // namespace chaosweep
