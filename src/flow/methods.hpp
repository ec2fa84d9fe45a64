// The table of integration methods.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

/// The methods that run in a kernel: the name, the stepper that kernels/steppers/NAME.hpp defines,
/// and the fields of `Method` that differ from their defaults. It is a macro because the
/// interpreter needs each stepper as a type, and the generator as text.
#define CHAOSWEEP_KERNEL_METHODS(ROW)                                                     \
  ROW("taylor", Taylor, .uses_series = true)                                              \
  ROW("dop853", Dop853, .stages = 12)                                                     \
  ROW("dopri5", Dopri5, .stages = 6)                                                      \
  ROW("stiff", Rosenbrock, .stages = 10, .implicit = true)                                \
  ROW("rk4", Rk4, .stages = 4, .fixed_step = true)                                        \
  ROW("verlet", Verlet, .stages = 1, .fixed_step = true, .needs_second_order_form = true) \
  ROW("yoshida6", Yoshida6, .stages = 7, .fixed_step = true, .needs_second_order_form = true)

namespace chaosweep {

struct Method {
  enum class Family : std::uint8_t {
    kernel,     ///< One of ours, on packs of orbits.
    odeint,     ///< Boost.Odeint, on one orbit at a time in double precision.
    reference,  ///< The same in long double, with no generated code. No job can ask for it.
  };

  bool operator==(const Method& other) const { return name == other.name; }
  bool in_kernel() const { return family == Family::kernel; }

  std::string_view name;
  std::string_view stepper = {};
  Family family = Family::kernel;
  /// It takes the Taylor coefficients of the equations, where others evaluate them at stages.
  bool uses_series = false;
  int stages = 1;  ///< Evaluations of the equations in one step.
  bool implicit = false;
  bool fixed_step = false;
  bool needs_second_order_form = false;  ///< x'' = f(x, t), or a separable Hamiltonian.
  /// Its error estimate is 0 for an equation that depends on time alone.
  bool misjudges_quadrature = false;
};

/// Stands for the method that `resolve` chooses for a system.
inline constexpr Method automatic_method{.name = "auto"};

/// The only one for a map. A job gets it as "auto".
inline constexpr Method map_method{.name = "iterate", .stepper = "Iterate", .fixed_step = true};

/// Those that a job can name, apart from "auto".
std::span<const Method> methods();

/// `name` must be that of one of `methods`.
const Method& method_named(std::string_view name);

}  // namespace chaosweep
