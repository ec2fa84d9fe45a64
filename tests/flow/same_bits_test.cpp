// An orbit has the same bits on every back end and CPU, whatever other orbits are computed with it.
#include <algorithm>
#include <fstream>

#include <gtest/gtest.h>

#include "backends/interpreter/interpreter.hpp"
#include "backends/native/cache.hpp"
#include "backends/native/compiler.hpp"
#include "backends/native/process.hpp"
#include "backends/simd/simd.hpp"
#include "support/orbits.hpp"

namespace chaosweep::testing {
namespace {

/// In CI a missing program fails the test.
bool is_installed(const std::string& program) {
  const bool found = run_program({program, "--version"}, true).has_value();
  EXPECT_TRUE(found || environment_value("CI").empty()) << program << " is not installed";
  return found;
}

struct Case {
  const char* name;
  const char* job;
  Segment segment;
};

void PrintTo(const Case& each, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << each.name;
}

#define PENDULUM \
  "model.name = 'forced-pendulum'\nsweep.F_d = { from = 1.1, to = 1.5, points = 45 }\n"
#define UNDAMPED PENDULUM "parameters.q = 0\n"
constexpr Segment strobes{.from = 3, .spacing = 0.75, .stops = 24, .unit = TimeUnit::periods};

const auto cases = std::to_array<Case>({
    {"pendulum", PENDULUM "[trajectory]", strobes},
    {"single", PENDULUM "integrator.precision = 'single'\n[trajectory]", strobes},
    {"functions",
     PENDULUM
     "parameters.forcing = 'sign(cos(omega_f*t)) - tanh(phi_dot)*abs(phi_dot)/9'\n[trajectory]",
     strobes},
    {"elementary",
     "model.equations = \"x' = tan(asin(tanh(x)/2)) - acos(cos(t)/2)*sinh(x) + atan(t)/cosh(x)"
     " - log(2 + x^2)*exp(-x)/9 + (1 + x^2)^0.3\"\n"
     "sweep.x = { from = -1, to = 3, points = 45 }\n[trajectory]",
     {.from = 0.5, .spacing = 0.5, .stops = 4}},
    {"dop853",
     PENDULUM "integrator.method = 'dop853'\n[divergence]\noffset = 1e-3",
     {.from = 20, .watch = Watch::exits, .unit = TimeUnit::periods}},
    {"rk4", PENDULUM "integrator = { method = 'rk4', step = 0.1 }\n[trajectory]", strobes},
    {"tangents", PENDULUM "[lyapunov]", strobes},
    {"dopri5", PENDULUM "integrator.method = 'dopri5'\n[trajectory]", strobes},
    {"verlet", UNDAMPED "integrator = { method = 'verlet', step = 0.1 }\n[trajectory]", strobes},
    {"yoshida6", UNDAMPED "integrator = { method = 'yoshida6', step = 0.3 }\n[trajectory]",
     strobes},
    {"crossings",
     "model.name = 'lorenz'\nsweep.rho = { from = 15, to = 40, points = 45 }\n[bifurcation]",
     {.from = 5,
      .spacing = 0.9,
      .stops = 24,
      .watch = Watch::surface,
      .continues_after_wait = true}},
});

class SameBits : public ::testing::TestWithParam<Case> {
 protected:
  std::vector<std::vector<std::uint64_t>> run(std::int64_t budget = 0) const {
    return bits_of(run_segment(*flow, job, GetParam().segment, budget));
  }

  CheckedJob job = parse_job(GetParam().job, "test");
  LoweredSystem lowered{system_of(job), job.settings};
  std::unique_ptr<Flow> flow = InterpreterBackend().compile(lowered, 1);
  /// From the interpreter.
  const std::vector<std::vector<std::uint64_t>> expected = run();
};

TEST_P(SameBits, ForEveryInstructionSetLaneBatchAndBudget) {
  ASSERT_GT(expected[7].size(), 1U);
  for (Isa isa : known_isas()) {
    if (!isa.runs_here) {
      EXPECT_NO_THROW(SimdBackend(isa).store(lowered, 1000, cache_folder()));
      continue;
    }
    for (const bool pairs : {false, true}) {
      isa.likes_pairs = pairs;
      flow = SimdBackend(isa).compile(lowered, 1000);
      EXPECT_EQ(run(), expected) << isa.name << (pairs ? " in pairs" : "");
    }
  }
  for (const std::int64_t budget : {1, 7, 100}) {
    EXPECT_EQ(run(budget), expected) << budget;
  }
  for (const std::vector<std::int64_t>& points :
       {std::vector<std::int64_t>{7}, {44, 7, 3, 7, 20}}) {
    Orbits orbits = launch_points(*flow, job, points);
    orbits.plan(GetParam().segment);
    Monitor monitor;
    flow->run(orbits, monitor);
    for (std::size_t i = 0; i < points.size(); ++i) {
      EXPECT_EQ(bits_of(orbits, i), expected[points[i]]);
    }
  }
}

TEST_P(SameBits, WhenASegmentIsCutIntoSingleStops) {
  Orbits orbits = launch_points(*flow, job, {7});
  std::vector<std::uint64_t> bits;
  Monitor monitor;
  for (int stop = 0; stop < GetParam().segment.stops; ++stop) {
    Segment segment = GetParam().segment;
    segment.from += segment.watch == Watch::surface ? 0 : segment.spacing * stop;
    segment.stops = 1;
    orbits.plan(segment);
    flow->run(orbits, monitor);
    const std::vector<std::uint64_t> one = bits_of(orbits, 0);
    bits.insert(bits.end(), one.begin(), one.end() - (stop + 1 < GetParam().segment.stops ? 1 : 0));
  }
  EXPECT_EQ(bits, expected[7]);
}

TEST_P(SameBits, FromClangWithRolledLoopsAndEightGenericLanes) {
  if (!is_installed("clang++")) {
    GTEST_SKIP() << "clang++ is not installed";
  }
  const ScratchFolder cache(std::filesystem::temp_directory_path());
  const std::string usual = cache_folder();
  // NOLINTBEGIN(concurrency-mt-unsafe)
  setenv("CHAOSWEEP_CACHE", cache.path().c_str(), 1);
  setenv("CHAOSWEEP_CXX", "clang++", 1);
  flow = SimdBackend(choose_isa("")).compile(lowered, 1000);
  EXPECT_EQ(run(), expected);
  flow = SimdBackend(choose_isa("scalar"))
             .compile_as(lowered, {.width = 8, .vectors = 1, .unrolled = false});
  EXPECT_EQ(run(), expected);
  unsetenv("CHAOSWEEP_CXX");
  setenv("CHAOSWEEP_CACHE", usual.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

INSTANTIATE_TEST_SUITE_P(Kernels, SameBits, ::testing::ValuesIn(cases),
                         [](const auto& each) { return each.param.name; });

class OnNeon : public SameBits {};

TEST_P(OnNeon, UnderEmulation) {
  if (!is_installed("aarch64-linux-gnu-g++") || !is_installed("qemu-aarch64")) {
    GTEST_SKIP() << "the cross compiler or qemu is not installed";
  }
  const ScratchFolder folder(std::filesystem::temp_directory_path());
  const std::string stem = folder.path() / "neon";
  std::ofstream(stem + ".cpp") << SimdBackend::source_as(
      lowered, {.width = job.settings.single ? 4 : 2, .vectors = 2});
  const std::string root = CHAOSWEEP_SOURCE_DIR;
  const Finished built =
      *run_program({"aarch64-linux-gnu-g++", "-std=c++20", "-O2", "-ffp-contract=off", "-static",
                    "-I", root, stem + ".cpp", root + "/tests/flow/foreign_cpu.cpp", "-o", stem},
                   true);
  ASSERT_EQ(built.status, 0) << built.output;

  Orbits orbits = launch_points(*flow, job, job.problem->grid.sample(max_points, 1));
  orbits.plan(GetParam().segment);
  Orbits results = run_segment(*flow, job, GetParam().segment);
  std::ranges::fill(results.samples, 0);
  const std::vector<double> sizes{
      static_cast<double>(orbits.size()), static_cast<double>(orbits.variables.size()),
      static_cast<double>(orbits.constants.size()), static_cast<double>(results.sample_stride),
      job.settings.tolerance};
  std::ofstream input(stem + ".in", std::ios::binary);
  const auto write = [&](const auto& values) {
    input.write(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
  };
  write(sizes);
  write(orbits.records());
  write(orbits.variables);
  write(orbits.constants);
  input.close();
  const Finished ran = *run_program({"qemu-aarch64", stem, stem + ".in"}, true);
  ASSERT_EQ(ran.output.size(), results.samples.size() * sizeof(double));
  std::memcpy(results.samples.data(), ran.output.data(), ran.output.size());
  EXPECT_EQ(bits_of(results), expected);
}

INSTANTIATE_TEST_SUITE_P(Kernels, OnNeon,
                         ::testing::Values(cases[0], cases[1], cases[3], cases[4], cases[6]),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace chaosweep::testing
