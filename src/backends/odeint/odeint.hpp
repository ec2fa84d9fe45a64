// The back end on Boost.Odeint, which integrates one orbit at a time.
#pragma once

#include "flow/backend.hpp"

namespace chaosweep {

class OdeintBackend final : public Backend {
 public:
  /// With `interpret`, the rates are evaluated from the graph and nothing is compiled.
  OdeintBackend(bool interpret, const std::atomic<bool>* stop)
      : interpret_(interpret), stop_(stop) {}

  std::unique_ptr<Flow> compile(const LoweredSystem& lowered, std::int64_t orbits) const override;
  std::string source(const LoweredSystem& lowered, std::int64_t orbits) const override;
  bool store(const LoweredSystem& lowered, std::int64_t orbits,
             const std::filesystem::path& cache) const override;

 private:
  bool interpret_;
  const std::atomic<bool>* stop_;
};

/// An eighth-order method, on the expression graph itself. It shares no generated
/// code, stepper or root finder with the kernels, which makes it their reference.
template <class T = long double>
std::unique_ptr<Flow> reference_flow(const System& system, double tolerance);

}  // namespace chaosweep
