#include "model/describe.hpp"

#include <algorithm>

#include "expression/print.hpp"
#include "input/text.hpp"

namespace chaosweep {

std::string print_equations(const Model& model) {
  const std::vector<std::string> names = model.scope.names();
  std::string prefix = "u";
  while (std::ranges::any_of(names,
                             [&](const std::string& name) { return name.starts_with(prefix); })) {
    prefix += "u";
  }
  const auto name_of_leaf = [&](Expr leaf) -> std::string {
    return leaf.op() == Op::state
               ? model.states[leaf.index()]
               : (leaf.op() == Op::time ? "t" : model.scope.name_of_parameter(leaf));
  };
  Printed printed =
      print_expressions(model.is_map() ? model.next : model.rates, name_of_leaf, prefix);
  std::vector<std::string> lines = std::move(printed.definitions);
  for (std::size_t i = 0; i < model.states.size(); ++i) {
    lines.push_back(model.states[i] + (model.is_map() ? "[n+1] = " : "' = ") + printed.roots[i]);
  }
  return join(lines, "\n") + "\n";
}

std::string list_states(const Model& model) {
  std::vector<std::string> names;
  for (const Family& family : model.families) {
    names.push_back(family.element_name(0) +
                    (family.size() > 1 ? " to " + family.element_name(family.size() - 1) : ""));
  }
  return join(names);
}

}  // namespace chaosweep
