// A Flow advances a queue of orbits, each through the stops of its leg.
#pragma once

#include <atomic>
#include <exception>

#include "flow/orbits.hpp"
#include "flow/settings.hpp"

namespace chaosweep {

/// Thrown out of a computation that was asked to stop.
class Cancelled : public std::exception {};

/// What the flows of one run have done, and whether they should stop. Shared between threads.
struct Monitor {
  std::atomic<bool> stop = false;
  std::atomic<std::int64_t> lane_steps = 0;
  std::atomic<std::int64_t> useful_steps = 0;
  std::atomic<std::int64_t> nanoseconds = 0;  ///< Spent integrating, summed over threads.
};

class Flow {
 public:
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  virtual ~Flow() = default;

  /// With the switches that the method needs.
  const System& system() const { return system_; }
  const Settings& settings() const { return settings_; }
  /// The error of a step, as far as it is known.
  double accuracy() const;

  /// Adds an orbit to the queue, and returns its record.
  kernel::Orbit& launch(Orbits& orbits, const Start& start, std::size_t tag) const;

  /// Runs every orbit to the end of its leg. Throws Cancelled if the monitor says stop.
  /// `budget` is the number of steps between looks at the monitor, and changes no bit.
  void run(Orbits& orbits, Monitor& monitor, std::int64_t budget = 0) const;

  /// Makes the assignments that follow each step.
  void settle(double* variables, const double* parameters, double time) const;

 protected:
  /// `settings` must be resolved.
  Flow(System system, const Settings& settings);

  /// The functions of the parameters that `advance` finds in `Call::constants`.
  void set_constants(std::span<const Expr> constants) { constants_ = Formula(constants); }

  /// Works on the call's orbits until they are finished or its budget is spent.
  virtual void advance(kernel::Call& call) const = 0;
  /// A budget that takes some hundredths of a second.
  virtual std::int64_t usual_budget() const = 0;

 private:
  void set_clock(kernel::Orbit& record, const Start& start) const;

  System system_;
  Settings settings_;
  Formula starts_;
  Formula memory_;
  Formula settle_;
  std::vector<int> settled_;
  Formula constants_;
};

}  // namespace chaosweep
