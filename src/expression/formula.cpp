#include "expression/formula.hpp"

#include <unordered_map>

namespace chaosweep {

Formula::Formula(std::span<const Expr> outputs) {
  std::unordered_map<int, int> place{{-1, 0}};
  for (const Expr node : walk(outputs)) {
    const auto operand = [&](int i) { return place.at(node.operand(i).id()); };
    const bool indexed = arity(node.op()) == 0 && node.op() != Op::number;
    place[node.id()] = static_cast<int>(steps_.size());
    steps_.push_back(
        {node.op(), indexed ? node.index() : operand(0), operand(1), operand(2), node.value()});
  }
  for (const Expr output : outputs) {
    outputs_.push_back(place.at(output.id()));
  }
}

}  // namespace chaosweep
