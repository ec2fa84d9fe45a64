// The table [integrator], and the choice of method for a system.
#pragma once

#include <optional>

#include "model/system.hpp"

namespace chaosweep {

// clang-format off
enum class Method : std::uint8_t {
  automatic, taylor, dop853, dopri5, rk4, verlet, yoshida6,
  odeint_rk4, odeint_dopri5, odeint_rkf78, odeint_bs
};
// clang-format on

/// In the order of `Method`, as jobs write them.
const std::vector<std::string>& method_names();
std::string name_of(Method method);
bool has_fixed_step(Method method);
bool is_odeint(Method method);

inline constexpr double default_tolerance = 1e-10;
inline constexpr double least_tolerance = 1e-16;

struct Settings {
  Method method = Method::automatic;
  double tolerance = default_tolerance;
  double step = 0;
  bool step_in_periods = false;
  bool single = false;
  std::int64_t max_steps = 1'000'000'000;
  int order = 0;  ///< Of Taylor's method; 0 to follow the tolerance.
};

std::span<const Key> integrator_keys();

/// `wanted_tolerance` is the default that the job's analyses ask for.
Settings read_settings(Value& table, Problem& problem, double wanted_tolerance);

/// Why the method cannot integrate the system, or "".
std::string why_inapplicable(Method method, const System& system);

/// Why the method may give a wrong answer for the system, or "".
std::string method_warning(Method method, const System& system);

/// Settles "auto" and the order.
Settings resolve(Settings settings, const System& system);

}  // namespace chaosweep
