#include "backends/odeint/odeint.hpp"

#include "backends/native/cache.hpp"
#include "backends/odeint/scalar_orbit.hpp"
#include "codegen/printer.hpp"

namespace chaosweep {
namespace {

/// Each call starts a new stepper, which drops what the last one carried from step to step. So this
/// number shows in the last bits of a result.
constexpr int steps_per_call = 2000;

template <class T>
class OdeintFlow final : public Flow {
 public:
  OdeintFlow(const LoweredSystem& source, NativeCode rates)
      : Flow(source, steps_per_call), model_(lowered()), code_(std::move(rates)) {
    model_.compiled_rates = reinterpret_cast<ScalarModel::CompiledRates>(code_.function);
  }

 private:
  void advance(kernel::Call& call, Monitor& /*monitor*/) const override {
    advance_scalar<T>(model_, call);
  }

  ScalarModel model_;
  NativeCode code_;
};

}  // namespace

std::string OdeintBackend::source(const LoweredSystem& lowered, std::int64_t /*orbits*/) const {
  return print_rates(lowered.program);
}

std::unique_ptr<Flow> OdeintBackend::compile(const LoweredSystem& lowered,
                                             std::int64_t orbits) const {
  return std::make_unique<OdeintFlow<double>>(
      lowered, interpret_ ? NativeCode()
                          : load_kernel(source(lowered, orbits), choose_isa("scalar"),
                                        "chaosweep_rates", stop_));
}

bool OdeintBackend::store(const LoweredSystem& lowered, std::int64_t orbits,
                          const std::filesystem::path& cache) const {
  return store_kernel(source(lowered, orbits), choose_isa("scalar"), cache, stop_);
}

template <class T>
std::unique_ptr<Flow> reference_flow(const System& system, double tolerance) {
  const Settings settings{.method = {.name = "reference", .family = Method::Family::reference},
                          .tolerance = tolerance};
  return std::make_unique<OdeintFlow<T>>(LoweredSystem(system, settings), NativeCode());
}

template std::unique_ptr<Flow> reference_flow<double>(const System&, double);
template std::unique_ptr<Flow> reference_flow<long double>(const System&, double);

}  // namespace chaosweep
