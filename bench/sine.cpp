// The kernels' own sine and cosine, on this machine's widest vectors.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/math/functions.hpp"
#include "suites.hpp"

namespace chaosweep::bench {
namespace {

void measure(benchmark::State& state) {
  using P = kernel::Pack<double, std::max<int>(kernel::native::widest / 8, 1), 4>;
  constexpr int packs = 32;
  std::vector<P> angles(packs, P::of(0));
  for (int i = 0; i < packs * P::lanes; ++i) {
    angles[i / P::lanes].set(i % P::lanes, 0.1 * i - 50);
  }
  std::vector<kernel::SineCosine<P>> out(packs);
  for ([[maybe_unused]] const auto iteration : state) {
    for (int i = 0; i < packs; ++i) {
      out[i] = kernel::sine_cosine(angles[i]);
    }
    benchmark::ClobberMemory();
  }
  report_cost(state, packs * P::lanes);
  long double worst = 0;
  for (int i = 0; i < packs; ++i) {
    for (int lane = 0; lane < P::lanes; ++lane) {
      const long double angle = angles[i].get(lane);
      worst = std::max({worst, std::abs(out[i].sine.get(lane) - std::sin(angle)),
                        std::abs(out[i].cosine.get(lane) - std::cos(angle))});
    }
  }
  state.counters["error"] = static_cast<double>(worst);
}

}  // namespace

void add_sine() {
  add("math/sin-and-cos/native", measure);
}

}  // namespace chaosweep::bench
