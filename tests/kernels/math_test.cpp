#include "kernels/math/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "expression/op.hpp"
#include "kernels/events/roots.hpp"
#include "model/random.hpp"

namespace chaosweep::kernel {
namespace {

template <class Real>
long double worst_sine_error(double largest) {
  using P = Pack<Real, 16 / sizeof(Real), 1>;
  Random random(1);
  long double worst = 0;
  for (int i = 0; i < 400'000; ++i) {
    const auto x = static_cast<Real>(random.between(-1, 1) *
                                     (i % 2 == 0 ? 7 : std::pow(largest, random.between(0, 1))));
    const SineCosine<P> both = sine_cosine(P::of(x));
    worst = std::max({worst, std::abs(both.sine.get(1) - std::sin(static_cast<long double>(x))),
                      std::abs(both.cosine.get(1) - std::cos(static_cast<long double>(x)))});
  }
  return worst;
}

TEST(SineCosine, KeepsItsStatedErrorBound) {
  EXPECT_LT(worst_sine_error<double>(1e12), 4e-16);
  EXPECT_LT(worst_sine_error<float>(1e4), 3e-7);
}

TEST(SineCosine, IsNaNWhereTheArgumentHasNoDigitsLeft) {
  using P = Pack<double, 1, 1>;
  EXPECT_TRUE(std::isnan(sine_cosine(P::of(1e16)).sine.get(0)));
  EXPECT_TRUE(std::isnan(sine_cosine(P::of(-HUGE_VAL)).cosine.get(0)));
}

TEST(Floor, MatchesTheStandardOne) {
  for (const double x :
       {0.0, 0.5, -0.5, 1.0, -1.0, 2.5, -1e-300, 0x1p52 - 0.5, -0x1p52 + 0.5, 1e300, -1e300}) {
    EXPECT_EQ(floor(Pack<double, 2, 1>::of(x)).get(0), std::floor(x)) << x;
  }
}

TEST(RoughLog, IsWithinItsBoundAndIsUndoneByRoughExp) {
  using P = Pack<double, 1, 1>;
  for (int power = -1300; power < 1300; ++power) {
    const double x = std::pow(1.7, power);
    const P y = rough_log(P::of(x));
    EXPECT_NEAR((y.get(0) - rough_one<double>) / rough_unit<double>, std::log2(x), 0.09);
    EXPECT_NEAR(rough_exp(y).get(0) / x, 1, 1e-11);
  }
}

TEST(Constants, AreRoundedCorrectlyWhereUsersWouldNotice) {
  for (int power = -22; power <= 22; ++power) {
    const double decade = std::stod("1e" + std::to_string(power));
    EXPECT_EQ(decimal_log(decade), power);
    EXPECT_EQ(compute(Op::pow, 10.0, static_cast<double>(power)), decade) << power;
  }
  EXPECT_EQ(4 * compute(Op::atan, 1.0), std::numbers::pi);
  EXPECT_EQ(compute(Op::acos, -1.0), std::numbers::pi);
  EXPECT_EQ(compute(Op::exp, 1.0), std::numbers::e);
  EXPECT_EQ(compute(Op::sin, 1e22), -0.8522008497671888);
}

TEST(RootScanner, FindsEverySimpleRootInOrderAndNoDoubleOne) {
  RootScanner<double> scanner;
  scanner.coefficients[0] = 1;
  for (const double root : {0.1, 0.6, 0.60001, 0.95, 1.5, -0.2}) {
    for (int k = ++scanner.degree; k >= 0; --k) {
      scanner.coefficients[k] =
          (k > 0 ? scanner.coefficients[k - 1] : 0) - root * scanner.coefficients[k];
    }
  }
  scanner.begin(-1, 0);
  for (const double root : {0.1, 0.6, 0.60001, 0.95}) {
    EXPECT_NEAR(scanner.next(), root, 1e-9);
  }
  EXPECT_EQ(scanner.next(), RootScanner<double>::none);

  scanner = {};
  scanner.degree = 2;
  std::ranges::copy(std::array{0.25, -1.0, 1.0}, scanner.coefficients);
  scanner.begin(1, 0);
  EXPECT_EQ(scanner.next(), RootScanner<double>::none);
}

}  // namespace
}  // namespace chaosweep::kernel
