#include "flow/odeint/odeint_flow.hpp"

#include "flow/codegen/printer.hpp"
#include "flow/library.hpp"

namespace chaosweep {

OdeintFlow::OdeintFlow(System system, const Settings& settings)
    : OdeintFlow(std::move(system), settings, false) {}

OdeintFlow::OdeintFlow(System system, double tolerance)
    : OdeintFlow(std::move(system), {.method = Method::odeint_rkf78, .tolerance = tolerance},
                 true) {}

OdeintFlow::OdeintFlow(System system, const Settings& settings, bool extended)
    : Flow(std::move(system), settings),
      model_(this->system()),
      program_(extended ? Program() : lower(this->system(), settings)),
      extended_(extended) {
  std::vector<Expr> constants;
  constants.reserve(this->system().parameters.size() + program_.constants.size());
  for (int i = 0; i < std::ssize(this->system().parameters); ++i) {
    constants.push_back(this->system().graph().leaf(Op::parameter, i));
  }
  constants.insert(constants.end(), program_.constants.begin(), program_.constants.end());
  constants_ = constants.size();
  set_constants(constants);
}

std::string OdeintFlow::source() const {
  return print_rates(program_);
}

void OdeintFlow::compile(const std::atomic<bool>* stop) {
  code_ = load_kernel(source(), choose_isa("scalar"), "chaosweep_rates", stop);
  using Rates = void (*)(const double*, double, const double*, double*, kernel::Library);
  model_.compiled_rates = [rates = reinterpret_cast<Rates>(code_.function)](
                              const double* variables, double time, const double* constants,
                              double* out) {
    rates(variables, time, constants, out, scalar_library);
  };
}

void OdeintFlow::advance(kernel::Call& call) const {
  if (extended_) {
    advance_scalar<long double>(model_, settings(), call, constants_);
  } else {
    advance_scalar<double>(model_, settings(), call, constants_);
  }
}

}  // namespace chaosweep
