// Recognises the forms of expression whose Taylor series have a special recurrence.
#pragma once

#include "expression/graph.hpp"

namespace chaosweep {

/// For w t + c: w. Else null.
Expr steady_rate(Expr node);

/// For sin or cos of w t + c: w. Else null.
Expr frequency_of(Expr node);

/// Whether it is such a sinusoid, with the same frequency all along an orbit.
bool is_harmonic(Expr node);

/// A term of y' = sum of factor * operand'.
struct ChainTerm {
  Expr operand;
  Expr factor;
  bool negative;
};

/// The terms for a function that is not harmonic; none for any other node.
std::vector<ChainTerm> chain_terms_of(Expr node);

struct Term {
  Expr factor;  ///< Constant.
  Expr core;
};

/// The varying part of a fused expression, as a sum of terms.
std::vector<Term> terms_of(Expr node);

}  // namespace chaosweep
