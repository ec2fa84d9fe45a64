// A system made ready for one method: all that a back end needs to compile it.
#pragma once

#include <memory>

#include "codegen/program.hpp"
#include "flow/settings.hpp"

namespace chaosweep {

struct LoweredSystem {
  /// Not safe to call from two threads, since it adds to the system's graph. Back ends only read.
  LoweredSystem(System source, const Settings& wanted);

  /// The vector operations of one step, roughly.
  double operations() const { return operation_count(program, settings.method.stages); }

  Settings settings;  ///< Resolved.
  System system;      ///< For an adaptive method, with an event at each jump and kink.
  Program program;    ///< Empty for the reference.
  /// The functions of the parameters that a flow finds in `Call::constants`: the program's, and
  /// outside a kernel the parameters themselves before them.
  std::vector<Expr> constants;
  /// Outside a kernel: the time derivative of each event's guard.
  std::vector<Expr> guard_rates;
  /// For the orbits whose arithmetic fails: the equations `without_overflow`, for a method that
  /// needs no series. It has the same variables and constants. Only adaptive kernels have one.
  std::shared_ptr<const LoweredSystem> fallback;
};

}  // namespace chaosweep
