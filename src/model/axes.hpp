// The table [sweep], as a grid.
#pragma once

#include "model/grid.hpp"
#include "model/model.hpp"

namespace chaosweep {

/// Those of an axis that is given as a range.
std::span<const Key> axis_keys();

/// The names that a job varies, each with its definition.
std::vector<Entry> swept_names(const Value& job);

Grid read_grid(Value& job, Model& model);

/// A finite number that is the same at every point.
double fixed_number(Model& model, const Value& value, const std::string& name);

}  // namespace chaosweep
