// The kernels' elementary functions, on this machine's widest vectors.
#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "expression/elementary.hpp"
#include "suites.hpp"

namespace chaosweep::bench {
namespace {

void measure(benchmark::State& state, Op op) {
  using P = kernel::Pack<double, std::max<int>(kernel::native::widest / 8, 1), 4>;
  constexpr int packs = 32;
  constexpr int count = packs * P::lanes;
  std::vector<P> in(packs, P::of(0));
  for (int i = 0; i < count; ++i) {
    in[i / P::lanes].set(i % P::lanes, (i + 0.5) / count);
  }
  std::vector<P> out(packs);
  for ([[maybe_unused]] const auto iteration : state) {
    std::ranges::transform(in, out.begin(), [op](const P& x) {
      return op == Op::sin ? sine_cosine(x).sine : elementary(op, x, P::of(1.5));
    });
    benchmark::ClobberMemory();
  }
  report_cost(state, count);
  long double worst = 0;
  for (int i = 0; i < count; ++i) {
    const long double x = in[i / P::lanes].get(i % P::lanes);
    worst = std::max(
        worst, std::abs(out[i / P::lanes].get(i % P::lanes) / compute(op, x, 1.5L, 0.0L) - 1));
  }
  state.counters["error"] = static_cast<double>(worst);
}

}  // namespace

void add_math() {
  for (const Op op : {Op::sin, Op::tan, Op::asin, Op::atan2, Op::sinh, Op::cosh, Op::tanh, Op::exp,
                      Op::log, Op::pow}) {
    add(fmt::format("math/{}", name_of(op)), [op](benchmark::State& state) { measure(state, op); });
  }
}

}  // namespace chaosweep::bench
