#include "codegen/forms.hpp"

#include "expression/derivative.hpp"

namespace chaosweep {

Expr steady_rate(Expr node) {
  if (node.uses(Op::state) || !node.varies()) {
    return {};
  }
  const Expr rate = derivative(node, node.graph().leaf(Op::time));
  return rate.varies() ? Expr() : rate;
}

Expr frequency_of(Expr node) {
  return node.op() == Op::sin || node.op() == Op::cos ? steady_rate(node.operand(0)) : Expr();
}

std::vector<ChainTerm> chain_terms_of(Expr node) {
  const Op op = node.op();
  std::vector<ChainTerm> links;
  for (int i = 0; is_function(op) && !is_harmonic(node) && i < arity(op); ++i) {
    if (node.operand(i).varies()) {
      const Expr factor =
          op == Op::pow ? node.operand(1) * (node / node.operand(0)) : partial(node, i);
      const bool negative = factor.op() == Op::negate;
      links.push_back({node.operand(i), negative ? factor.operand(0) : factor, negative});
    }
  }
  return links;
}

bool is_harmonic(Expr node) {
  const Expr frequency = frequency_of(node);
  return frequency && frequency.is_constant();
}

std::vector<Term> terms_of(Expr node) {
  std::vector<Term> terms;
  Expr sign = node.graph().number(1);
  while (node && node.varies()) {
    const Op op = node.op();
    Expr a = node.operand(0);
    Expr b = node.operand(1);
    if (arity(op) > 1 && op != Op::subtract && !b.varies()) {
      std::swap(a, b);
    }
    if ((op == Op::multiply || op == Op::fma) && a.is_constant() && b.varies()) {
      terms.push_back({sign * a, b});
      node = node.operand(2);
    } else if (op == Op::negate || (op == Op::subtract && !a.varies())) {
      sign = -sign;
      node = op == Op::negate ? a : b;
    } else if ((op == Op::add && !a.varies()) || (op == Op::subtract && !b.varies())) {
      node = op == Op::add ? b : a;
    } else {
      terms.push_back({sign, node});
      break;
    }
  }
  return terms;
}

}  // namespace chaosweep
