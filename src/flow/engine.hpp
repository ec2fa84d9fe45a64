// Makes the flow that a job's settings ask for, as fast as this machine allows.
#pragma once

#include <functional>
#include <memory>

#include "flow/flow.hpp"
#include "flow/isa.hpp"

namespace chaosweep {

/// Takes a warning for the user.
using Warn = std::function<void(const std::string&)>;

struct Engine {
  const Isa* isa = &choose_isa("");
  bool interpret = false;  ///< Compile nothing.
  Warn warn = [](const std::string& /*warning*/) {};
  /// Once this is set, compiling throws Cancelled.
  const std::atomic<bool>* stop = nullptr;

  /// A flow that has not been compiled. Not safe to call from two threads, as it adds to the graph.
  static std::unique_ptr<Flow> build(const System& system, const Settings& settings);

  /// Compiles a flow for at most `orbits` at a time. Where that is impossible it stays interpreted,
  /// with a warning. Different flows may be compiled at the same time.
  void compile(Flow& flow, std::int64_t orbits) const;

  std::unique_ptr<Flow> make(const System& system, const Settings& settings,
                             std::int64_t orbits) const;

  /// The source that `compile` would use.
  std::string source(const Flow& flow, std::int64_t orbits) const;
};

}  // namespace chaosweep
