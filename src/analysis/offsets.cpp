#include "analysis/offsets.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace chaosweep {

Offsets read_offsets(Problem& problem, const Value& value, const std::string& name) {
  const Model& model = problem.model;
  Offsets offsets{std::vector<Expr>(model.states.size(), model.scope.graph().number(0)),
                  std::numeric_limits<double>::infinity()};
  const auto* table = value.as<Value::Table>();
  for (const Entry& entry : table != nullptr ? *table : Value::Table{{model.states[0], value}}) {
    const int state = model.state_index(entry.key, entry.value.where, name);
    offsets.by_state[state] = problem.finite(entry.value, name).expression;
  }
  const Formula formula(offsets.by_state);
  for (const std::int64_t point : problem.grid.spanning_points()) {
    for (const double offset : formula(Inputs<double>{problem.start(point).parameters.data()})) {
      offsets.smallest =
          offset == 0 ? offsets.smallest : std::min(offsets.smallest, std::abs(offset));
    }
  }
  if (std::isinf(offsets.smallest)) {
    refuse(value.where, name + " is 0, so the twins would never part");
  }
  return offsets;
}

}  // namespace chaosweep
