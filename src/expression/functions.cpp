#include "expression/functions.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "expression/logic.hpp"

namespace chaosweep {
namespace {

using Arguments = std::span<const Expr>;

template <Op op>
Expr plain(Arguments x) {
  Expr result = arity(op) == 1 ? call(op, x[0]) : x[0];
  for (const Expr next : x.subspan(1)) {
    result = call(op, result, next);
  }
  return result;
}

template <Op op>
Expr reciprocal(Arguments x) {
  return 1 / call(op, x[0]);
}

/// top / x, which is 0/0 at 0. Near there it is its Pade approximant, whose error is below
/// rounding. So its derivatives and its Taylor series are accurate too, and no event is needed.
Expr over_argument(Expr x, Expr top, Expr near_top, Expr near_bottom) {
  const Expr near = 0x1p-14 - x * x;
  return choose(near, near_top, top) / choose(near, near_bottom, x);
}

Expr exprel(Arguments x) {
  const Expr z = x[0] * x[0];
  return over_argument(x[0], call(Op::expm1, x[0]), 1 + 1.0 / 60 * z,
                       (1 + 0.1 * z) - x[0] * (0.5 + 1.0 / 120 * z));
}

Expr sinc(Arguments x) {
  const Expr z = x[0] * x[0];
  return over_argument(x[0], call(Op::sin, x[0]), 1 - 7.0 / 60 * z, 1 + 0.05 * z);
}

Expr area_cosh(Arguments x) {
  const Expr excess = -1 + x[0];
  return call(Op::log1p, excess + call(Op::sqrt, excess) * call(Op::sqrt, 1 + x[0]));
}

Expr area_tanh(Arguments x) {
  return 0.5 * (call(Op::log1p, x[0]) - call(Op::log1p, -x[0]));
}

template <int base>
Expr logarithm(Arguments x) {
  return call(Op::log, x[0]) / call(Op::log, x[0].graph().number(base));
}

Expr cube_root(Arguments x) {
  return call(Op::sign, x[0]) * call(Op::pow, call(Op::abs, x[0]), x[0].graph().number(1.0 / 3));
}

Expr heaviside(Arguments x) {
  return Comparison{x[0], ">=", x[0].graph().number(0)}.condition();
}

constexpr auto builtin_functions = std::to_array<Function>({
    {"sqrt", 1, plain<Op::sqrt>, true},
    {"sin", 1, plain<Op::sin>, true},
    {"cos", 1, plain<Op::cos>, true},
    {"tan", 1, plain<Op::tan>, true},
    {"asin", 1, plain<Op::asin>, true},
    {"acos", 1, plain<Op::acos>, true},
    {"atan", 1, plain<Op::atan>, true},
    {"atan2", 2, plain<Op::atan2>, true},
    {"sinh", 1, plain<Op::sinh>, true},
    {"cosh", 1, plain<Op::cosh>, true},
    {"tanh", 1, plain<Op::tanh>, true},
    {"exp", 1, plain<Op::exp>, true},
    {"log", 1, plain<Op::log>, true},
    {"abs", 1, plain<Op::abs>, true},
    {"sign", 1, plain<Op::sign>, true},
    {"min", 0, plain<Op::min>, true},
    {"max", 0, plain<Op::max>, true},
    {"floor", 1, plain<Op::floor>, true},
    {"mod", 2, plain<Op::mod>, true},
    {"pow", 2, plain<Op::pow>, true},
    {"ellipk", 1, plain<Op::ellipk>, true},
    {"expm1", 1, plain<Op::expm1>, false},
    {"log1p", 1, plain<Op::log1p>, false},
    {"asinh", 1, plain<Op::asinh>, false},
    {"erf", 1, plain<Op::erf>, false},
    {"cot", 1, [](Arguments x) { return call(Op::cos, x[0]) / call(Op::sin, x[0]); }, false},
    {"sec", 1, reciprocal<Op::cos>, false},
    {"csc", 1, reciprocal<Op::sin>, false},
    {"sech", 1, reciprocal<Op::cosh>, false},
    {"acosh", 1, area_cosh, false},
    {"atanh", 1, area_tanh, false},
    {"log10", 1, logarithm<10>, false},
    {"log2", 1, logarithm<2>, false},
    {"exprel", 1, exprel, false},
    {"sinc", 1, sinc, false},
    {"hypot", 2, [](Arguments x) { return call(Op::sqrt, x[0] * x[0] + x[1] * x[1]); }, false},
    {"cbrt", 1, cube_root, false},
    {"ceil", 1, [](Arguments x) { return -call(Op::floor, -x[0]); }, false},
    {"heaviside", 1, heaviside, false},
    {"if", 3, [](Arguments x) { return choose(truth_of(x[0]), x[1], x[2]); }, false},
});

constexpr auto other_spellings =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"ln", "log"},
                                                                  {"arcsin", "asin"},
                                                                  {"arccos", "acos"},
                                                                  {"arctan", "atan"},
                                                                  {"arctan2", "atan2"},
                                                                  {"sgn", "sign"},
                                                                  {"arcsinh", "asinh"},
                                                                  {"arccosh", "acosh"},
                                                                  {"arctanh", "atanh"},
                                                                  {"heav", "heaviside"},
                                                                  {"ifelse", "if"}});

}  // namespace

const Function* find_function(std::string_view name) {
  for (const auto& [spelling, usual] : other_spellings) {
    name = name == spelling ? usual : name;
  }
  const auto* const found = std::ranges::find(builtin_functions, name, &Function::name);
  return found == builtin_functions.end() ? nullptr : found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names{"sum"};
  for (const Function& function : builtin_functions) {
    names.emplace_back(function.name);
  }
  std::ranges::sort(names);
  return names;
}

bool is_removable(Expr denominator) {
  const Expr first = denominator.operand(0);
  return denominator.op() == Op::add && first.op() == Op::when && first.operand(0).varies();
}

}  // namespace chaosweep
