#include "explorer/attractors.hpp"

#include <algorithm>
#include <cmath>

#include "explorer/json.hpp"

namespace chaosweep::explorer {

Attractors read_attractors(const Model& model, const std::vector<Table>& tables) {
  constexpr std::size_t most_points = 128;
  const auto column = [&](const std::string& suffix) -> const std::vector<double>& {
    return std::ranges::find_if(
               tables,
               [&](const Table& table) { return table.variable.name == "attractor" + suffix; })
        ->numbers;
  };
  const auto elements = [&](const std::string& prefix, const std::vector<Family>& families,
                            std::size_t entry) {
    Value::Array values;
    for (const Family& family : families) {
      for (int i = 0; i < family.size(); ++i) {
        values.push_back({column(prefix + family.name)[entry * family.size() + i]});
      }
    }
    return Value{std::move(values)};
  };
  const std::vector<double>& periods = column("_period");
  const std::size_t count = column("").size();
  const std::size_t samples = column("_sample").size();
  Value::Array list;
  for (std::size_t number = 0; number < count; ++number) {
    std::size_t entry = number;
    while (periods.at(entry) < 0) {
      entry += count;
    }
    Value::Array points;
    for (std::size_t i = entry * samples; i < entry * samples + std::min(samples, most_points);
         ++i) {
      if (!std::isnan(column("_" + model.families[0].name)[i * model.families[0].size()])) {
        points.push_back(elements("_", model.families, i));
      }
    }
    const Value winding = elements("_winding_", angle_families(model), entry);
    list.push_back(object({{"kind", {column("_kind")[entry]}},
                           {"period", {periods[entry]}},
                           {"lyapunov", {column("_lyapunov")[entry]}},
                           {"winding", winding},
                           {"points", {std::move(points)}}}));
  }
  return {{std::move(list)}, periods};
}

}  // namespace chaosweep::explorer
