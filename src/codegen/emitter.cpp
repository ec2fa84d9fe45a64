#include "codegen/emitter.hpp"

#include <algorithm>
#include <cmath>

#include "codegen/fuse.hpp"

namespace chaosweep {

int place_of_constant(Expr constant, Program& program) {
  const auto [place, added] =
      program.constant_places.try_emplace(constant.id(), program.constants.size());
  if (added) {
    program.constants.push_back(constant);
  }
  return place->second;
}

int Emitter::value(Expr expression) {
  const auto known = [&](Expr node) {
    return node.is_constant() || values_.contains(node) || slot_of(node) >= 0;
  };
  for (const Expr node : walk({&expression, 1}, known)) {
    if (!values_.contains(node)) {
      values_[node] = emit_node(node);
    }
  }
  return values_.at(expression);
}

void Emitter::output(const std::vector<Expr>& expressions, const std::vector<int>& places) {
  std::vector<int> values;
  for (const Expr expression : fuse(expressions, false)) {
    values.push_back(value(expression));
  }
  for (int i = 0; i < std::ssize(values); ++i) {
    emit({Code::output, values[i], places.empty() ? i : places[i]});
  }
}

int Emitter::emit_node(Expr node) {
  if (node.op() == Op::number && std::isfinite(node.value())) {
    return literal(node.value());
  }
  if (node.is_constant()) {
    return emit({Code::constant, place_of_constant(node, program_)});
  }
  if (const int slot = slot_of(node); slot >= 0) {
    return emit({Code::load, slot});
  }
  if (arity(node.op()) == 0) {
    return emit(node.op() == Op::time ? Instruction{Code::argument}
                                      : Instruction{Code::variable, system_.variable_of(node)});
  }
  const auto operand = [&](int i) {
    return i < arity(node.op()) ? values_.at(node.operand(i)) : 0;
  };
  const auto is_angle = [&](Expr e) {
    return e.op() == Op::state && std::ranges::binary_search(system_.angles, e.index());
  };
  const Expr first = node.operand(0);
  const bool wrapped =
      is_angle(first) ||
      (first.op() == Op::subtract && is_angle(first.operand(0)) && is_angle(first.operand(1)));
  return emit({Code::compute, operand(0), operand(1), operand(2), node.op(), wrapped ? 1.0 : 0.0});
}

}  // namespace chaosweep
