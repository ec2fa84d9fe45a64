#include "analysis/variable.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace chaosweep {

std::size_t size_of(Type type) {
  return type == Type::real ? 8 : (type == Type::integer ? 4 : 1);
}

std::int64_t Variable::width() const {
  std::int64_t product = 1;
  for (const Extent& extent : extents) {
    product *= extent.size;
  }
  return product;
}

Variable make_variable(std::string name, Type type, const std::string& long_name,
                       const std::string& unit, std::vector<Extent> extents) {
  Variable variable{std::move(name), type, std::move(extents), {{"long_name", long_name}}};
  if (!unit.empty()) {
    variable.attributes.push_back({"units", unit});
  }
  return variable;
}

Variable model_variable(const Model& model, const std::string& quantity, std::string name,
                        const std::string& long_name, std::vector<Extent> extents) {
  Variable variable = make_variable(std::move(name), Type::real, long_name, model.unit_of(quantity),
                                    std::move(extents));
  if (!model.label_of(quantity).empty()) {
    variable.attributes.push_back({"label", model.label_of(quantity)});
  }
  if (std::ranges::any_of(model.angles,
                          [&](int state) { return model.states[state] == quantity; })) {
    variable.attributes.push_back({"angle", 1});
  }
  return variable;
}

Table counting_coordinate(const Extent& extent, const std::string& long_name) {
  Table table{make_variable(extent.name, Type::integer, long_name, "", {extent}),
              std::vector<double>(extent.size)};
  std::iota(table.numbers.begin(), table.numbers.end(), 0);
  return table;
}

Column::Column(const Variable& variable, std::size_t rows) : width_(variable.width()) {
  if (variable.type == Type::real) {
    values_ = std::vector<double>(rows * width_, std::numeric_limits<double>::quiet_NaN());
  } else if (variable.type == Type::integer) {
    values_ = std::vector<std::int32_t>(rows * width_, -1);
  } else {
    values_ = std::vector<std::uint8_t>(rows * width_, std::numeric_limits<std::uint8_t>::max());
  }
}

std::span<std::byte> Column::bytes() {
  return std::visit([](auto& values) { return std::as_writable_bytes(std::span(values)); },
                    values_);
}

void Column::make_canonical() {
  if (auto* reals = std::get_if<std::vector<double>>(&values_)) {
    for (double& value : *reals) {
      value = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
    }
  }
}

}  // namespace chaosweep
