// A model as text, for its user to check.
#pragma once

#include <string>

#include "model/model.hpp"

namespace chaosweep {

/// Its first-order equations, as lines that `equations` accepts.
std::string print_equations(const Model& model);

/// The names of its states, with an array as its first element to its last.
std::string list_states(const Model& model);

}  // namespace chaosweep
