// Appends the instructions that evaluate expressions to a routine.
#pragma once

#include <map>

#include "flow/codegen/program.hpp"

namespace chaosweep {

class Emitter {
 public:
  Emitter(const System& system, Program& program, Routine& routine)
      : system_(system), program_(program), routine_(routine) {}

  int emit(const Instruction& instruction) {
    routine_.push_back(instruction);
    return static_cast<int>(routine_.size()) - 1;
  }

  int compute(Op op, int a, int b = 0, int c = 0) { return emit({Code::compute, a, b, c, op}); }
  int literal(double number) { return emit({.code = Code::literal, .value = number}); }

  /// The instruction that holds the expression's value.
  int value(Expr expression);

 private:
  int emit_node(Expr node);

  const System& system_;
  Program& program_;
  Routine& routine_;
  std::map<Expr, int> values_;
};

}  // namespace chaosweep
