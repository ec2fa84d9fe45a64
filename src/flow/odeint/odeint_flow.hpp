// The flow on Boost.Odeint, one orbit at a time.
#pragma once

#include "flow/cache.hpp"
#include "flow/codegen/program.hpp"
#include "flow/flow.hpp"
#include "flow/odeint/scalar_orbit.hpp"

namespace chaosweep {

class OdeintFlow final : public Flow {
 public:
  /// One of the `odeint-*` methods, in double.
  OdeintFlow(System system, const Settings& settings);

  /// An eighth-order method in long double, on the expression graph itself. It shares no generated
  /// code, stepper or root finder with the kernels, which makes it their reference.
  OdeintFlow(System system, double tolerance);

  std::string source() const;
  /// Compiles the rates, or finds them in the cache. Until then they are interpreted.
  void compile(const std::atomic<bool>* stop = nullptr);

 private:
  OdeintFlow(System system, const Settings& settings, bool extended);

  void advance(kernel::Call& call) const override;
  std::int64_t usual_budget() const override { return 2000; }

  ScalarModel model_;
  Program program_;
  NativeCode code_ = {};
  std::size_t constants_;
  bool extended_;
};

}  // namespace chaosweep
