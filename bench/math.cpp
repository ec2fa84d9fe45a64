// The functions that kernels borrow from SLEEF, for each instruction set.
#include <cmath>

#include <fmt/format.h>

#include "backends/native/isa.hpp"
#include "backends/native/library.hpp"
#include "suites.hpp"

namespace chaosweep::bench {
namespace {

constexpr int count = 1024;

void measure(benchmark::State& state, kernel::Library library, std::size_t function) {
  std::vector<double> first;
  first.reserve(count);
  for (int i = 0; i < count; ++i) {
    first.push_back((i + 0.5) / count);
  }
  const std::vector<double> second(count, 1.5);
  std::vector<double> out(count);
  for ([[maybe_unused]] const auto iteration : state) {
    library(static_cast<kernel::LibraryFunction>(function), first.data(), second.data(), out.data(),
            count);
    benchmark::ClobberMemory();
  }
  report_cost(state, count);
  long double worst = 0;
  for (int i = 0; i < count; ++i) {
    worst =
        std::max(worst, std::abs(out[i] / compute(library_ops[function],
                                                  static_cast<long double>(first[i]), 1.5L, 0.0L) -
                                 1));
  }
  state.counters["error"] = static_cast<double>(worst);
}

}  // namespace

void add_math() {
  for (const Isa& isa : known_isas()) {
    for (std::size_t function = 0; isa.runs_here && function < std::size(library_ops); ++function) {
      add(fmt::format("math/{}/{}", name_of(library_ops[function]), isa.name),
          [&isa, function](benchmark::State& state) { measure(state, isa.library, function); });
    }
  }
}

}  // namespace chaosweep::bench
