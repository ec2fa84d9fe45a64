#include "sweep/kernels.hpp"

#include "backends/engine.hpp"
#include "job/tiling.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {

std::vector<LoweredSystem> lower_systems(const CheckedJob& job) {
  std::vector<LoweredSystem> lowered;
  for (const NamedAnalysis& analysis : job.analyses) {
    lowered.emplace_back(analysis->plan().system, job.settings);
  }
  return lowered;
}

std::vector<std::string> kernel_sources(const CheckedJob& job, const Isa& isa) {
  const std::unique_ptr<Backend> backend = Engine{.isa = &isa}.backend_for(job.settings.method);
  std::vector<std::string> sources;
  for (std::size_t i = 0; const LoweredSystem& lowered : lower_systems(job)) {
    sources.push_back(
        backend->source(lowered, orbits_in_flight(*job.analyses[i++], job.layout.tile_size)));
  }
  return sources;
}

bool store_kernels(const CheckedJob& job, std::span<const Isa> isas,
                   const std::filesystem::path& cache, const Monitor& monitor) {
  const std::vector<LoweredSystem> lowered = lower_systems(job);
  std::atomic<bool> all_kept = true;
  parallel_for(isas.size() * lowered.size(), [&](std::size_t task) {
    const std::size_t i = task % lowered.size();
    const Engine engine{.isa = &isas[task / lowered.size()], .stop = &monitor.stop};
    const std::int64_t orbits = orbits_in_flight(*job.analyses[i], job.layout.tile_size);
    if (!engine.backend_for(job.settings.method)->store(lowered[i], orbits, cache)) {
      all_kept = false;
    }
  });
  return all_kept;
}

}  // namespace chaosweep
