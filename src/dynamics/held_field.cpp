#include "dynamics/held_field.hpp"

#include "model/holds.hpp"
#include "model/resets.hpp"

namespace chaosweep {
namespace {

/// With what the initial values of a system need.
Inputs<double> as_launched(Inputs<double> at) {
  static constexpr auto origin = static_cast<double>(Origin::orbit);
  at.unknowns = &origin;
  return at;
}

}  // namespace

HeldField::HeldField(const Problem& problem) {
  if (problem.model.is_map()) {
    return;
  }
  const System system = with_events(System(problem), kernel::Format<double>::epsilon, false);
  barred_ = system.barred ? Formula(system.barred) : Formula();
  if (system.holds.empty()) {
    return;
  }
  std::vector<Expr> outputs = system.discrete;
  outputs.push_back(system.graph().number(0));
  for (const Hold& hold : system.holds) {
    outputs.back() = outputs.back() + system.at_launch(hold.active);
  }
  modes_ = Formula(outputs);
  outputs = system.rates;
  for (const auto& [state, held] : held_states(system)) {
    outputs[state.index()] =
        outputs[state.index()] + system.graph().leaf(Op::unknown) * (held - state);
  }
  rates = Formula(outputs);
  jacobian = Jacobian(outputs, system.states());
}

std::optional<std::vector<double>> HeldField::modes(const Inputs<double>& at) const {
  std::vector<double> values = modes_(as_launched(at));
  return !values.empty() && values.back() > 0 ? std::optional(std::move(values)) : std::nullopt;
}

bool HeldField::is_barred(const Inputs<double>& at) const {
  return barred_.size() > 0 && barred_.value(as_launched(at)) > 0;
}

}  // namespace chaosweep
