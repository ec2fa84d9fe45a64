// Appends the instructions that evaluate expressions to a routine.
#pragma once

#include <functional>
#include <map>

#include "codegen/program.hpp"

namespace chaosweep {

/// Adds the constant to the program's, unless it is there already.
int place_of_constant(Expr constant, Program& program);

class Emitter {
 public:
  /// Gives the slot in which a node's value waits to be loaded, or -1.
  using Given = std::function<int(Expr)>;

  Emitter(const System& system, Program& program, Routine& routine, Given given = {})
      : system_(system), program_(program), routine_(routine), given_(std::move(given)) {}

  int emit(const Instruction& instruction) {
    routine_.push_back(instruction);
    return static_cast<int>(routine_.size()) - 1;
  }

  int compute(Op op, int a, int b = 0, int c = 0) { return emit({Code::compute, a, b, c, op}); }
  int literal(double number) { return emit({.code = Code::literal, .value = number}); }

  /// The instruction that holds the expression's value.
  int value(Expr expression);

  /// Writes the expressions to these places of the output, or else in order. All are computed
  /// before any is written, so the places may be among the inputs.
  void output(const std::vector<Expr>& expressions, const std::vector<int>& places = {});

 private:
  int emit_node(Expr node);
  int slot_of(Expr node) const { return given_ ? given_(node) : -1; }

  const System& system_;
  Program& program_;
  Routine& routine_;
  Given given_;
  std::map<Expr, int> values_;
};

}  // namespace chaosweep
