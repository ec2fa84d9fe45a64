#include "expression/parser.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "chaosweep/error.hpp"
#include "expression/derivative.hpp"
#include "expression/formula.hpp"
#include "expression/interval.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

class Expressions : public ::testing::Test, public Vocabulary {
 public:
  Graph& graph() const override { return graph_; }
  Expr look_up(const std::string& /*name*/, const Source& /*source*/) override { return x(); }
  Expr prime(Expr value, const Source& /*source*/) override { return value; }
  bool allows_ellipk() const override { return true; }

 protected:
  Expr parse(const std::string& text) {
    const Source source{text, {"test"}};
    return parse_expression(tokenize(source, true), source, *this);
  }

  Expr x() { return graph_.leaf(Op::state); }

  template <class T>
  static T at(Expr expression, T value) {
    return Formula(expression)(Inputs<T>{nullptr, &value, value})[0];
  }

  /// A seeded expression that uses every function.
  static std::string invent(Random& random, int depth) {
    const std::vector<std::string> unary{"sin",   "cos",  "tan",    "asin",  "acos",  "atan",
                                         "sinh",  "cosh", "tanh",   "exp",   "log",   "sqrt",
                                         "abs",   "-",    "expm1",  "log1p", "asinh", "acosh",
                                         "atanh", "erf",  "exprel", "sinc",  "sec",   "cbrt"};
    const std::vector<std::string> binary{"atan2", "min", "max", "pow"};
    const std::int64_t kind = depth == 0 ? random.below(2) : 2 + random.below(4);
    if (kind < 2) {
      return kind == 0 ? "x" : std::to_string(random.between(0.1, 2));
    }
    const std::string first = invent(random, depth - 1);
    if (kind == 2) {
      return unary[random.below(std::ssize(unary))] + "(" + first + ")";
    }
    const std::string second = invent(random, depth - 1);
    return kind == 3 ? binary[random.below(4)] + "(" + first + "," + second + ")"
                     : "(" + first + "+-*/"[random.below(4)] + second + ")";
  }

 private:
  mutable Graph graph_;
};

TEST_F(Expressions, MeanWhatTheyDoOnPaper) {
  const double pi = std::numbers::pi;
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{
           {"2/3", 2.0 / 3},
           {"-x^2", -9},
           {"2^3^2", 512},
           {"2**-1", 0.5},
           {"x^3", -27},
           {"x^-2", 1.0 / 9},
           {"8/2/2 - 1 - 1", 0},
           {"30*deg", pi / 6},
           {"30°", pi / 6},
           {"mod(x, 2)", 1},
           {"mod(4, x)", -2},
           {"floor(x/2)", -2},
           {"sign(0)", 0},
           {"max(x, 1, 2)", 2},
           {"atan2(0, x)", pi},
           {"ellipk(0.5)", 1.685750354812596},
           {"−2·x² × π", -18 * pi},
           {"x⁻¹", -1.0 / 3},
           {"ln(2.*2) ./ arctan(1);", std::log(4) / (pi / 4)},
           {".5e1 # five", 5},
           {"(x < 0) + 2*(x <= -3) + 4*(x > -3) + 8*(x >= -3) + 16*(x == -3) + 32*(x != -3)", 27},
           {"-4 < x < -2", 1},
           {"-2 < x < 4", 0},
           {"not x > 0 and x < 0", 1},
           {"x < 0 or x > 0 and x > 1", 1},
           {"(x && 0) + 2*(x || 0)", 2},
           {"if(x > 0, sqrt(x), 7)", 7},
           {"if(x)then(2)else(3)", 2},
           {"heav(x) + 2*heaviside(x + 3)", 2},
           {"ceil(x/2)", -1},
           {"cbrt(9*x)", -3},
           {"hypot(x, 4)", 5},
           {"log2(8) + log10(100)", 5},
           {"cot(x)*sec(x)/csc(x)", 1},
           {"sech(x)", 1 / std::cosh(3)},
           {"acosh(-x)", std::acosh(3)},
           {"atanh(1/x)", std::atanh(-1.0 / 3)},
           {"exprel(x + 3) + sinc(x + 3)", 2},
           {"exprel(x/400)", std::expm1(-0.0075) / -0.0075},
           {"sinc(x/400)", std::sin(0.0075) / 0.0075}}) {
    EXPECT_NEAR(at(parse(text), -3.0), value, 1e-14) << text;
  }
}

TEST_F(Expressions, MayBeLongButNotDeep) {
  std::string sum = "x";
  for (int i = 1; i < 100'000; ++i) {
    sum += "+x";
  }
  EXPECT_EQ(at(derivative(parse(sum), x()), 2.0), 100'000);
  EXPECT_EQ(parse(std::string(200, '(') + "x" + std::string(200, ')')), x());
  EXPECT_THROW(parse(std::string(201, '(') + "x" + std::string(201, ')')), InputError);
  EXPECT_THROW(parse(std::string(100'000, '-') + "x"), InputError);
}

TEST_F(Expressions, HaveDerivativesThatMatchDifferencesAndRangesThatHoldTheirValues) {
  Random random(1);
  int compared = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = invent(random, 3);
    const Expr expression = parse(text);
    const long double place = random.between(0.1, 0.9);
    const long double value = at(expression, place);
    const long double slope =
        (at(expression, place + 1e-7L) - at(expression, place - 1e-7L)) / 2e-7L;
    const auto finite = [&](Expr node) { return std::abs(at(node, place)) < 100; };
    const long double derived = at(derivative(expression, x()), place);
    if (!std::ranges::all_of(walk({&expression, 1}), finite) || !(std::abs(slope) < 100) ||
        std::isnan(derived)) {
      continue;
    }
    ++compared;
    EXPECT_NEAR(derived, slope, 1e-6) << text;
    const Interval range = at(expression, Interval(0.1, 0.9));
    EXPECT_TRUE(range.low - 1e-9 <= value && value <= range.high + 1e-9) << text;
  }
  EXPECT_GT(compared, 2000);
}

TEST_F(Expressions, ThatAreDamagedParseOrAreRefusedBriefly) {
  Random random(2);
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = invent(random, 3);
    text[random.below(std::ssize(text))] = static_cast<char>(random.below(256));
    try {
      parse(text);
    } catch (const InputError& error) {
      ++refused;
      EXPECT_LT(std::string(error.what()).size(), 450U) << error.what();
    }
  }
  EXPECT_GT(refused, 2500);
}

}  // namespace
}  // namespace chaosweep
