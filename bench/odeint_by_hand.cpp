// The pendulum under Boost.Odeint, as a careful user would write it.
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_n_steps.hpp>
#include <boost/numeric/odeint/stepper/bulirsch_stoer.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>

#include "suites.hpp"
#include "workload.hpp"

namespace chaosweep::bench {
namespace {

namespace odeint = boost::numeric::odeint;
using Point = std::array<double, 2>;

struct Pendulum {
  double drive;

  void operator()(const Point& x, Point& rates, double time) const {
    rates = {x[1], -std::sin(x[0]) - 0.5 * x[1] + drive * std::cos(2.0 / 3 * time)};
  }
};

/// Advances a point over the period that begins at time 0. `step` carries over between periods.
using Advance = std::function<void(const Pendulum&, Point&, double period, double& step)>;

template <class Controlled>
Advance adaptive(const Controlled& prototype) {
  return [prototype](const Pendulum& pendulum, Point& x, double period, double& step) {
    Controlled stepper = prototype;
    double time = 0;
    while (time + step < period) {
      stepper.try_step(pendulum, x, time, step);
    }
    odeint::integrate_adaptive(std::ref(stepper), pendulum, x, time, period, period - time);
  };
}

Point orbit_end(const Advance& advance, const InitialCondition& initial, double periods) {
  Point x{initial.state[0], initial.state[1]};
  double step = 0.1;
  for (int n = 0; n < periods; ++n) {
    // Odeint's error is relative to each state, so an angle must not be left to grow.
    x[0] = n == 0 ? x[0] : std::remainder(x[0], 2 * std::numbers::pi);
    advance({initial.parameters[0]}, x, initial.clock.period(), step);
  }
  return x;
}

void measure(benchmark::State& state, const Advance& advance, bool parallel) {
  const Workload& work = workload("pendulum");
  // Odeint is slow enough that every eighth orbit gives a stable timing.
  constexpr std::size_t stride = 8;
  for ([[maybe_unused]] const auto iteration : state) {
#pragma omp parallel for schedule(dynamic) if (parallel)
    for (std::size_t i = 0; i < work.starts().size(); i += stride) {
      benchmark::DoNotOptimize(orbit_end(advance, work.starts()[i], work.length));
    }
  }
  report_cost(state, static_cast<double>(work.starts().size()) / stride * work.length);
  std::vector<std::vector<double>> results;
  for (const InitialCondition& probe : work.probes()) {
    const Point end = orbit_end(advance, probe, 1);
    results.emplace_back(end.begin(), end.end());
  }
  state.counters["error"] = work.error(results);
}

void add_point(const std::string& code, const std::string& setting, const Advance& advance,
               bool parallel = false) {
  auto* added = add(fmt::format("curve/pendulum/{}/{}", code, setting),
                    [=](benchmark::State& state) { measure(state, advance, parallel); });
  if (parallel) {
    added->UseRealTime();
  }
}

}  // namespace

void add_odeint() {
  for (int digits = 4; digits <= 14; ++digits) {
    const double tolerance = std::pow(10.0, -digits);
    const std::string setting = fmt::format("1e-{}", digits);
    const Advance fehlberg = adaptive(
        odeint::make_controlled(tolerance, tolerance, odeint::runge_kutta_fehlberg78<Point>()));
    add_point("odeint-rkf78", setting, fehlberg);
    add_point("openmp-odeint-rkf78", setting, fehlberg, true);
    add_point("odeint-dopri5", setting,
              adaptive(odeint::make_controlled(tolerance, tolerance,
                                               odeint::runge_kutta_dopri5<Point>())));
    add_point("odeint-bs", setting, adaptive(odeint::bulirsch_stoer<Point>(tolerance, tolerance)));
  }
  for (int steps = 64; steps <= 16384; steps *= 4) {
    add_point("odeint-rk4", std::to_string(steps),
              [steps](const Pendulum& pendulum, Point& x, double period, double& /*step*/) {
                odeint::integrate_n_steps(odeint::runge_kutta4<Point>(), pendulum, x, 0.0,
                                          period / steps, steps);
              });
  }
}

}  // namespace chaosweep::bench
