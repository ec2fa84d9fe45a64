#include "backends/odeint/steppers.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <optional>

#include <boost/numeric/odeint/stepper/bulirsch_stoer.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_dopri5.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_fehlberg78.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>

namespace chaosweep {
namespace {

namespace odeint = boost::numeric::odeint;
using Doubles = std::vector<double>;

template <class Controlled>
class Adaptive final : public ScalarStepper<double> {
 public:
  explicit Adaptive(Controlled controlled) : controlled_(std::move(controlled)) {}

  bool try_step(const ScalarSystem<double>& system, Doubles& x, double time,
                double& step) override {
    return controlled_.try_step(std::cref(system), x, time, step) == odeint::success;
  }

  void cover(const ScalarSystem<double>& system, Doubles& x, double time, double length) override {
    forget();
    for (double done = 0, step = length; done < length && done + step > done;) {
      const double tried = step = std::min(step, length - done);
      done += try_step(system, x, time + done, step) ? tried : 0;
    }
    forget();
  }

  void forget() override {
    if constexpr (requires { controlled_.reset(); }) {
      controlled_.reset();
    }
  }

 private:
  Controlled controlled_;
};

class Classical final : public ScalarStepper<double> {
 public:
  bool try_step(const ScalarSystem<double>& system, Doubles& x, double time,
                double& step) override {
    cover(system, x, time, step);
    return true;
  }

  void cover(const ScalarSystem<double>& system, Doubles& x, double time, double length) override {
    stepper_.do_step(std::cref(system), x, time, length);
  }

  void forget() override {}

 private:
  odeint::runge_kutta4<Doubles> stepper_;
};

/// Fehlberg's eighth-order formula, with the error from step doubling: the pair's own estimate is
/// zero wherever a rate depends on time alone.
template <class Real>
class Doubling final : public ScalarStepper<Real> {
 public:
  using Vector = std::vector<Real>;

  explicit Doubling(Real tolerance) : tolerance_(tolerance) {}

  bool try_step(const ScalarSystem<Real>& system, Vector& x, Real time, Real& step) override {
    coarse_ = fine_ = x;
    stepper_.do_step(std::cref(system), coarse_, time, step);
    cover(system, fine_, time, step);
    Real error = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      error +=
          std::abs(fine_[i] - coarse_[i]) / std::max({Real(1), std::abs(x[i]), std::abs(fine_[i])});
    }
    // Halving the step divides the error by 2^8. To be safe, only 2^7 is assumed.
    error /= 128 * tolerance_;
    const double factor = 0.8 * std::pow(static_cast<double>(error), -1 / 9.0);
    step *= std::isfinite(error) ? std::clamp(factor, 0.2, 3.0) : 0.2;
    if (error <= 1) {
      x = fine_;
    }
    return error <= 1;
  }

  void cover(const ScalarSystem<Real>& system, Vector& x, Real time, Real length) override {
    stepper_.do_step(std::cref(system), x, time, length / 2);
    stepper_.do_step(std::cref(system), x, time + length / 2, length / 2);
  }

  void forget() override {}

 private:
  odeint::runge_kutta_fehlberg78<Vector, Real> stepper_;
  Vector coarse_;
  Vector fine_;
  Real tolerance_;
};

template <class Controlled>
std::unique_ptr<ScalarStepper<double>> adaptive(Controlled controlled) {
  return std::make_unique<Adaptive<Controlled>>(std::move(controlled));
}

}  // namespace

std::unique_ptr<ScalarStepper<double>> make_stepper(const Settings& settings, double /*type*/) {
  const double tolerance = settings.tolerance;
  const std::string_view name = settings.method.name;
  if (settings.method.family == Method::Family::reference) {
    return std::make_unique<Doubling<double>>(tolerance);
  }
  if (name == "odeint-rk4") {
    return std::make_unique<Classical>();
  }
  if (name == "odeint-dopri5") {
    return adaptive(
        odeint::make_controlled(tolerance, tolerance, odeint::runge_kutta_dopri5<Doubles>()));
  }
  if (name == "odeint-bs") {
    return adaptive(odeint::bulirsch_stoer<Doubles>(tolerance, tolerance));
  }
  assert(name == "odeint-rkf78");
  return adaptive(
      odeint::make_controlled(tolerance, tolerance, odeint::runge_kutta_fehlberg78<Doubles>()));
}

std::unique_ptr<ScalarStepper<long double>> make_stepper(const Settings& settings,
                                                         long double /*type*/) {
  return std::make_unique<Doubling<long double>>(settings.tolerance);
}

}  // namespace chaosweep
