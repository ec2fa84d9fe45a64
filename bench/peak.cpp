// This core's rate of vector arithmetic, and the share of it that kernels reach.
#include <cmath>

#include "backends/odeint/odeint.hpp"
#include "kernels/math/pack.hpp"
#include "suites.hpp"
#include "workload.hpp"

namespace chaosweep::bench {
namespace {

constexpr int width = std::max(kernel::native::widest, 8) / 8;

/// Independent chains of FMAs, and with `Adds` as many of additions, which some cores run on
/// pipes of their own.
template <bool Adds>
void peak(benchmark::State& state) {
  using P = kernel::Pack<double, width, width == 8 ? 8 : (Adds ? 7 : 12)>;
  constexpr int rounds = 100'000;
  double seed = 0.5;
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(seed);
    std::array<P, 3> chains{};
    for (int lane = 0; lane < P::lanes; ++lane) {
      for (P& chain : chains) {
        chain.set(lane, seed += 0.001);
      }
    }
    auto [a, b, c] = chains;
    const P factor = P::of(0.5 + 0 * seed);
    for (int round = 0; round < rounds; ++round) {
      a = fma(a, factor, factor);
      if constexpr (width == 8) {
        b = Adds ? b + factor : fma(b, factor, factor);
        c = Adds ? (round % 2 == 0 ? fma(c, factor, factor) : c + factor) : c;
      } else if constexpr (Adds) {
        b = b + factor;
      }
    }
    const P sum = a + b + c;
    benchmark::DoNotOptimize(sum);
  }
  const int chains = width == 8 ? (Adds ? 3 : 2) : (Adds ? 2 : 1);
  state.counters["operations"] = {static_cast<double>(rounds) * chains * P::lanes,
                                  benchmark::Counter::kIsIterationInvariantRate};
}

/// The case of Nagy, Plavecz and Hegedus (2022): 768,000 Lorenz systems, 1000 steps of RK4 each.
void lorenz_rk4(benchmark::State& state) {
  constexpr std::int64_t systems = 768'000;
  constexpr std::int64_t at_once = 1536;
  // Four evaluations of 6 operations, and 7 for each of the 3 states to combine them.
  constexpr double step_operations = 4 * 6 + 3 * 7;
  constexpr int steps = 1000;
  const CheckedJob job = parse_job(
      "model.name = 'lorenz'\ninitial = { x = 10, y = 10, z = 10 }\n"
      "sweep.rho = { from = 0, to = 21, points = 768000 }\n[trajectory]",
      "");
  const System& system = job.analyses[0]->plan().system;
  const std::unique_ptr<Flow> flow =
      Engine().compile({system, {.method = method_named("rk4"), .step = {1e-3}}}, at_once);
  Monitor monitor;
  Orbits orbits;
  InitialCondition initial;
  for ([[maybe_unused]] const auto iteration : state) {
    for (std::int64_t first = 0; first < systems; first += at_once) {
      orbits.clear();
      for (std::int64_t point = first; point < first + at_once; ++point) {
        job.problem->initial_condition(point, initial);
        flow->launch(orbits, initial, Limits(flow->settings()), 0);
      }
      orbits.plan({.from = 1});
      flow->run(orbits, monitor);
    }
  }
  state.counters["operations"] = {step_operations * steps * systems,
                                  benchmark::Counter::kIsIterationInvariantRate};
  Orbits exact;
  const std::unique_ptr<Flow> reference = reference_flow(system, 1e-15);
  reference->launch(exact, initial, Limits(reference->settings()), 0);
  exact.plan({.from = 1});
  reference->run(exact, monitor);
  state.counters["error"] =
      std::abs(exact.sample(0, 0).variables()[0] - orbits.sample(at_once - 1, 0).variables()[0]);
}

/// Counts the operations of the series and of their sums, and none of those of step control.
void pendulum_taylor(benchmark::State& state) {
  const Workload& work = workload("pendulum");
  const std::unique_ptr<Flow> flow =
      Engine().compile({work.system(), {}}, std::ssize(work.starts()));
  Monitor monitor;
  for ([[maybe_unused]] const auto iteration : state) {
    work.run(*flow, monitor);
  }
  const double each = flow->lowered().operations();
  state.counters["operations"] = {each * static_cast<double>(monitor.useful_steps),
                                  benchmark::Counter::kIsRate};
  state.counters["error"] = work.error(work.outcomes(*flow));
}

}  // namespace

void add_peak() {
  add("peak/fma", peak<false>);
  add("peak/fma-and-add", peak<true>);
  add("peak/pendulum-taylor", pendulum_taylor);
  add("peak/lorenz-rk4", lorenz_rk4);
}

}  // namespace chaosweep::bench
