// Chooses the back end for a method, as fast as this machine allows.
#pragma once

#include <functional>

#include "backends/cuda/gpu.hpp"
#include "backends/native/isa.hpp"
#include "flow/backend.hpp"

namespace chaosweep {

/// Takes a warning for the user.
using Warn = std::function<void(const std::string&)>;

struct Engine {
  const Isa* isa = &choose_isa("");
  bool interpret = false;  ///< Compile nothing.
  Warn warn = [](const std::string& /*warning*/) {};
  /// Once this is set, compiling throws Cancelled.
  const std::atomic<bool>* stop = nullptr;
  /// If set, it shares the work of the systems that are fit for it.
  std::shared_ptr<cuda::Gpu> gpu = nullptr;

  std::unique_ptr<Backend> backend_for(const Method& method) const;

  /// A flow for at most `orbits` at a time. If this machine cannot compile it, it is interpreted,
  /// with a warning.
  std::unique_ptr<Flow> compile(const LoweredSystem& lowered, std::int64_t orbits) const;

 private:
  std::unique_ptr<Flow> compile_for_cpu(const LoweredSystem& lowered, std::int64_t orbits) const;
};

/// A flow that is ready at once, for a few short orbits.
std::unique_ptr<Flow> interpreted_flow(const System& system, const Settings& settings);

}  // namespace chaosweep
