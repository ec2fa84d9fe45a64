// The functions that equations can call.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expression/graph.hpp"

namespace chaosweep {

struct Function {
  std::string_view name;
  int arguments;  ///< 0 for two or more.
  Expr (*make)(std::span<const Expr> arguments);
  /// No job may define the name. Jobs older than the other functions may have, and then keep it.
  bool reserved;
};

/// Null if there is none of this name, or of this other spelling.
const Function* find_function(std::string_view name);
std::vector<std::string> function_names();

/// Whether a denominator is that of `exprel` or `sinc`, which stays away from 0.
bool is_removable(Expr denominator);

}  // namespace chaosweep
