// Runs the orbits of a job through a flow.
#pragma once

#include <cstring>

#include "backends/engine.hpp"
#include "job/job.hpp"

namespace chaosweep::testing {

/// A job with these equations and a trajectory. `rest` is TOML at the top level.
inline CheckedJob job_with(const std::string& equations, const std::string& rest = "") {
  return parse_job("model.equations = \"\"\"\n" + equations + "\"\"\"\n" + rest + "\n[trajectory]",
                   "test");
}

inline const System& system_of(const CheckedJob& job) {
  return job.analyses[0]->plan().system;
}

inline Orbits launch_points(const Flow& flow, const CheckedJob& job,
                            const std::vector<std::int64_t>& points) {
  Orbits orbits;
  for (const std::int64_t point : points) {
    flow.launch(orbits, job.problem->initial_condition(point), Limits(flow.settings()), point);
  }
  return orbits;
}

/// Integrates all of a job's points over one segment.
inline Orbits run_segment(const Flow& flow, const CheckedJob& job, const Segment& segment,
                          std::int64_t budget = 0) {
  Orbits orbits = launch_points(flow, job, job.problem->grid.sample(max_points, 1));
  orbits.plan(segment);
  Monitor monitor;
  flow.run(orbits, monitor, budget);
  return orbits;
}

/// The bits of an orbit's samples and of its status.
inline std::vector<std::uint64_t> bits_of(const Orbits& orbits, std::size_t orbit) {
  std::vector<std::uint64_t> bits(orbits.recorded(orbit) *
                                  (kernel::sample_header + orbits.variable_count));
  if (!bits.empty()) {
    std::memcpy(bits.data(), orbits.sample(orbit, 0).values, bits.size() * sizeof(double));
  }
  bits.push_back(static_cast<std::uint64_t>(orbits.status(orbit)));
  return bits;
}

inline std::vector<std::vector<std::uint64_t>> bits_of(const Orbits& orbits) {
  std::vector<std::vector<std::uint64_t>> all;
  for (std::size_t orbit = 0; orbit < orbits.size(); ++orbit) {
    all.push_back(bits_of(orbits, orbit));
  }
  return all;
}

}  // namespace chaosweep::testing
