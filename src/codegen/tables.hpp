// Factors of the series that stay the same all along an orbit, with one entry for each order.
#pragma once

#include "codegen/emitter.hpp"
#include "codegen/forms.hpp"

namespace chaosweep {

class Tables {
 public:
  Tables(const System& system, Program& program)
      : program_(program), tables_(system, program, program.tabulate) {}

  /// Emits entry k of a table: the factor; with a `frequency` w, times (-w^2)^floor(k/2) / k!; and
  /// if `folded`, over k + 1.
  int entry(Emitter& out, Expr factor, Expr frequency, bool folded);

 private:
  Program& program_;
  Emitter tables_;
  std::map<std::tuple<Expr, Expr, bool>, int> slots_;
};

/// A state's coefficient k + 1 is its rate's coefficient k over k + 1. Where that is a sum with
/// constant factors, and nothing else reads it, the division is folded into tables of those
/// factors. Gives the terms of such rates, by state. `functions` are fused, and begin with the
/// rates.
std::map<int, std::vector<Term>> folded_rates(const std::vector<Expr>& functions, int states);

}  // namespace chaosweep
