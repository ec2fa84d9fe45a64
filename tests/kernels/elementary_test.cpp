// The elementary functions against the C library's in long double.
#include <cmath>
#include <limits>
#include <numbers>

#include <gtest/gtest.h>

#include "kernels/math/exponential.hpp"
#include "kernels/math/trigonometric.hpp"
#include "model/random.hpp"

namespace chaosweep::kernel {
namespace {

template <class Real>
struct Function {
  using P = Pack<Real, 16 / sizeof(Real), 1>;

  const char* name;
  double bound;  ///< In ulp, as its comment states.
  P (*ours)(const P&, const P&);
  long double (*exact)(long double, long double);
  bool is_periodic = false;

  /// Infinite unless special values agree, with their signs.
  long double error(Real x, Real y) const {
    using Limits = std::numeric_limits<Real>;
    const Real found = ours(P::of(x), P::of(y)).get(1);
    const long double wanted =
        is_periodic && std::abs(x) >= Format<Real>::largest_angle ? NAN : exact(x, y);
    const auto rounded = static_cast<Real>(wanted);
    if (std::isnan(wanted) || std::isnan(found)) {
      return std::isnan(wanted) == std::isnan(found) ? 0 : HUGE_VAL;
    }
    if (std::signbit(found) != std::signbit(wanted) || std::isinf(rounded) || wanted == 0) {
      return found == rounded && std::signbit(found) == std::signbit(wanted) ? 0 : HUGE_VAL;
    }
    const int exponent = std::max(std::ilogb(wanted), Limits::min_exponent - 1);
    return std::abs(found - wanted) / std::scalbn(1.0L, exponent + 1 - Limits::digits);
  }
};

template <class Real>
std::vector<Function<Real>> all_functions() {
  using P = typename Function<Real>::P;
#define CHAOSWEEP_UNARY(name, bound, ...)                                                       \
  {                                                                                             \
#name, bound,                                                                               \
        [](const P& x,                                                                          \
           const P&) { return name(x); }, [](long double x,                                     \
                                             long double) { return std::name(x); }, __VA_ARGS__ \
  }
  return {CHAOSWEEP_UNARY(exp, 1),
          CHAOSWEEP_UNARY(log, 0.6),
          CHAOSWEEP_UNARY(cosh, 1.5),
          CHAOSWEEP_UNARY(sinh, 2),
          CHAOSWEEP_UNARY(tanh, 3),
          CHAOSWEEP_UNARY(expm1, 2),
          CHAOSWEEP_UNARY(log1p, 1),
          CHAOSWEEP_UNARY(asinh, 2.5),
          CHAOSWEEP_UNARY(erf, 2),
          CHAOSWEEP_UNARY(atan, 1.5),
          CHAOSWEEP_UNARY(asin, 2.5),
          CHAOSWEEP_UNARY(acos, 2.5),
          CHAOSWEEP_UNARY(tan, 2.5, true),
          {"sin", 1, [](const P& x, const P&) { return precise_sine_cosine(x).sine; },
           [](long double x, long double) { return std::sin(x); }, true},
          {"cos", 1, [](const P& x, const P&) { return precise_sine_cosine(x).cosine; },
           [](long double x, long double) { return std::cos(x); }, true},
          {"pow", 1.5, pow<P>, powl},
          {"atan2", 2, atan2<P>, atan2l}};
#undef CHAOSWEEP_UNARY
}

template <class Real>
class Elementary : public ::testing::Test {};
using Reals = ::testing::Types<double, float>;
TYPED_TEST_SUITE(Elementary, Reals);

/// Of any size, or of moderate size, or near 1, or near a multiple of pi/2, or where exp overflows.
template <class Real>
Real any_argument(Random& random, int kind) {
  using Limits = std::numeric_limits<Real>;
  const double unit = random.between(-1, 1);
  const auto sized = [&](double least, double most) {
    return std::copysign(std::exp2(random.between(least, most)), unit);
  };
  switch (kind % 5) {
    case 0:
      return static_cast<Real>(sized(Limits::min_exponent - Limits::digits, Limits::max_exponent));
    case 1:
      return static_cast<Real>(3 * unit);
    case 2:
      return static_cast<Real>(1 + sized(-Limits::digits, 0));
    case 3:
      return static_cast<Real>(std::round(sized(0, Limits::digits - 3)) * std::numbers::pi / 2);
    default:
      return static_cast<Real>(0.85 * Limits::max_exponent * unit);
  }
}

TYPED_TEST(Elementary, FunctionsKeepTheirStatedBounds) {
  using Real = TypeParam;
  for (const Function<Real>& function : all_functions<Real>()) {
    Random random(1);
    for (int i = 0; i < 60'000; ++i) {
      const Real x = any_argument<Real>(random, i);
      Real y = any_argument<Real>(random, i / 5);
      // Half of the powers are within the range of reals.
      y = i % 2 == 0 ? y : any_argument<Real>(random, 4) / std::log(std::abs(x));
      ASSERT_LE(function.error(x, y), function.bound)
          << function.name << std::hexfloat << " " << x << " " << y;
    }
  }
}

TYPED_TEST(Elementary, FunctionsGiveTheSpecialValuesOfC) {
  using Real = TypeParam;
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values;
  for (const Real size :
       std::vector<Real>{0, Limits::denorm_min(), Limits::min(), 0.5, 1 - Limits::epsilon() / 2, 1,
                         1.5, 2, 3, 1 / Limits::epsilon() + 1, 2 / Limits::epsilon(), Limits::max(),
                         Limits::infinity(), Limits::quiet_NaN()}) {
    values.insert(values.end(), {size, -size});
  }
  for (const Function<Real>& function : all_functions<Real>()) {
    for (const Real x : values) {
      for (const Real y : values) {
        ASSERT_LE(function.error(x, y), function.bound) << function.name << " " << x << " " << y;
      }
    }
  }
}

}  // namespace
}  // namespace chaosweep::kernel
