// Each of these functions registers the benchmarks of one file.
#pragma once

#include <functional>
#include <string>

#include <benchmark/benchmark.h>

namespace chaosweep::bench {

void add_steppers();
void add_odeint();
void add_math();
void add_peak();
void add_analyses();

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& body);

/// Reports as `cost` the seconds of one iteration divided by `count`.
void report_cost(benchmark::State& state, double count);

}  // namespace chaosweep::bench
