// The table [integrator], and the choice of method for a system.
#pragma once

#include <optional>

#include "flow/methods.hpp"
#include "model/system.hpp"

namespace chaosweep {

inline constexpr double default_tolerance = 1e-10;
inline constexpr double least_tolerance = 1e-16;

struct Settings {
  Method method = automatic_method;
  double tolerance = default_tolerance;
  Duration step = {};
  bool single = false;
  std::int64_t max_steps = 1'000'000'000;
  bool stop_early = true;
  bool follows_stiffness = false;  ///< Stiff orbits move to the implicit method. `resolve` sets it.
  int order = 0;                   ///< Of Taylor's method; 0 to follow the tolerance.
};

std::span<const Key> integrator_keys();

/// `wanted_tolerance` is the default that the job's analyses ask for.
Settings read_settings(Value& table, Problem& problem, double wanted_tolerance);

/// Why the method cannot integrate the system, or "".
std::string why_inapplicable(const Method& method, const System& system);

/// Why the method may give a wrong answer for the system, or "".
std::string method_warning(const Method& method, const System& system);

/// Settings that are smooth and accurate enough for Newton's method: adaptive steps in double
/// precision, with at most the default tolerance.
Settings for_solving(Settings settings);

/// Replaces "auto" by a method, and order 0 by the order for the tolerance.
Settings resolve(Settings settings, const System& system);

}  // namespace chaosweep
