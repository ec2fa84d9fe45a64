#include "flow/methods.hpp"

#include <algorithm>
#include <array>
#include <cassert>

namespace chaosweep {

std::span<const Method> methods() {
  constexpr auto odeint = Method::Family::odeint;
#define CHAOSWEEP_ROW(label, type, ...) {.name = (label), .stepper = #type, __VA_ARGS__},
  static constexpr auto table = std::to_array<Method>({
      CHAOSWEEP_KERNEL_METHODS(CHAOSWEEP_ROW)  //
      {.name = "odeint-rk4", .family = odeint, .fixed_step = true},
      {.name = "odeint-dopri5", .family = odeint},
      {.name = "odeint-rkf78", .family = odeint, .misjudges_quadrature = true},
      {.name = "odeint-bs", .family = odeint},
  });
#undef CHAOSWEEP_ROW
  return table;
}

const Method& method_named(std::string_view name) {
  const auto found = std::ranges::find(methods(), name, &Method::name);
  assert(found != methods().end());
  return *found;
}

}  // namespace chaosweep
