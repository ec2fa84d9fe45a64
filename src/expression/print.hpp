// Expressions as text that the parser reads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "expression/graph.hpp"

namespace chaosweep {

struct Printed {
  /// Lines such as "u1 = sin(x)", for the parts that occur more than once or are long.
  std::vector<std::string> definitions;
  std::vector<std::string> roots;
};

/// `name_of_leaf` names each leaf but the numbers. The definitions' names begin with `prefix`.
Printed print_expressions(std::span<const Expr> roots,
                          const std::function<std::string(Expr)>& name_of_leaf,
                          const std::string& prefix);

}  // namespace chaosweep
