#include "analysis/offsets.hpp"

#include <algorithm>
#include <cmath>

namespace chaosweep {

Offsets read_offsets(Problem& problem, const Value& value, const std::string& name) {
  const Model& model = problem.model;
  Offsets offsets{std::vector<Expr>(model.states.size(), model.scope.graph().number(0)), {}};
  OffsetSize& size = offsets.size;
  const auto* table = value.as<Value::Table>();
  const Value::Table on_first_state{{model.states[0], value}};
  for (const Entry& entry : table != nullptr ? *table : on_first_state) {
    const int state = model.state_index(entry.key, entry.value.where, name);
    offsets.by_state[state] = problem.finite(entry.value, name).expression;
  }
  const Formula formula(offsets.by_state);
  for (const std::int64_t point : problem.grid.spanning_points()) {
    const Start start = problem.start(point);
    const std::vector<double> values = formula(Inputs<double>{start.parameters.data()});
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] != 0) {
        size.absolute = std::min(size.absolute, std::abs(values[i]));
        size.relative =
            std::min(size.relative, std::abs(values[i]) / std::max(1.0, std::abs(start.state[i])));
      }
    }
  }
  if (std::isinf(size.absolute)) {
    refuse(value.where, name + " is 0, so the twins would never part");
  }
  return offsets;
}

}  // namespace chaosweep
