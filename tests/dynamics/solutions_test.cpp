#include <gtest/gtest.h>

#include <cmath>

#include "dynamics/solutions/cyclic.hpp"
#include "dynamics/solutions/stability.hpp"
#include "support/orbits.hpp"

namespace chaosweep::testing {
namespace {

TEST(Stability, TestFunctionsKeepTheirSignsWhenATinyMultiplierTurnsComplex) {
  const Stability real{false, {{1.01, 0}, {1e-17, 0}}};
  const Stability paired{false, {{1.01, 0}, {1e-17, 1e-17}}};
  for (const Critical critical : {Critical::steady, Critical::doubling}) {
    EXPECT_DOUBLE_EQ(paired.test(critical), real.test(critical));
  }
  EXPECT_LT(
      real.test(Critical::steady) * (Stability{false, {{0.99, 0}, {0, 0}}}).test(Critical::steady),
      0);
}

TEST(ProductSpectrum, KeepsASmallEigenvalueBesideAHugeOne) {
  // The eigenvalues of each factor are 10 and 1.
  const std::vector<Matrix> factors(30, Matrix{4, 3, 6, 7});
  const Spectrum spectrum = product_spectrum(factors, 2);
  EXPECT_NEAR(spectrum.values[0].real() / 1e30, 1, 1e-12);
  EXPECT_NEAR(spectrum.values[1].real(), 1, 1e-12);
}

TEST(Flow, KeepsTheSamplesOfAFinishedOrbitWhileAnotherGoesOn) {
  const CheckedJob job = job_with("x' = -x", "sweep.x = [1, 2, 3]");
  const std::unique_ptr<Flow> flow = interpreted_flow(system_of(job), job.settings);
  Orbits orbits = launch_points(*flow, job, {0, 1, 2});
  Monitor monitor;
  orbits.plan(1, even_samples({1}, {1}, 8));
  flow->run(orbits, monitor);
  orbits.plan(0, even_samples({1}, {1}, 2));
  flow->run(orbits, monitor);
  EXPECT_NEAR(orbits.sample(1, 0).variables()[0], 2 * std::exp(-1), 1e-9);
}

}  // namespace
}  // namespace chaosweep::testing
