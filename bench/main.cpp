#include <fmt/format.h>

#include "suites.hpp"
#include "workload.hpp"

namespace chaosweep::bench {

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& body) {
  return benchmark::RegisterBenchmark(name.c_str(), body)->Unit(benchmark::kMillisecond);
}

void report_cost(benchmark::State& state, double count) {
  state.counters["cost"] = {
      count, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

}  // namespace chaosweep::bench

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  using namespace chaosweep::bench;
  if (count == 3 && std::string_view(words[1]) == "--export") {
    fmt::print("{}\n", export_workload(workload(words[2])));
    return 0;
  }
  add_steppers();
  add_odeint();
  add_math();
  add_peak();
  add_analyses();
  benchmark::Initialize(&count, words);
  if (benchmark::ReportUnrecognizedArguments(count, words)) {
    return 2;
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
