#include "sweep/kernels.hpp"

#include <numeric>

#include "backends/cuda/cuda.hpp"
#include "backends/engine.hpp"
#include "job/tiling.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {

std::vector<std::size_t> kernel_owners(const CheckedJob& job) {
  std::vector<std::size_t> owners(job.analyses.size());
  std::iota(owners.begin(), owners.end(), 0);
  for (std::size_t i = 0; i < job.analyses.size(); ++i) {
    if (job.analyses[i]->plan().tangent_system) {
      owners.push_back(i);
    }
  }
  return owners;
}

std::vector<LoweredSystem> lower_systems(const CheckedJob& job) {
  std::vector<LoweredSystem> lowered;
  for (const std::size_t owner : kernel_owners(job)) {
    const Plan& plan = job.analyses[owner]->plan();
    lowered.emplace_back(lowered.size() == owner ? plan.system : *plan.tangent_system,
                         plan.tangent_system ? for_solving(job.settings) : job.settings);
  }
  return lowered;
}

std::string why_on_cpu(const Analysis& analysis, const LoweredSystem& lowered) {
  return analysis.plan().tangent_system
             ? "each step of Newton's method has too few orbits to fill a GPU"
             : cuda::why_unfit(lowered);
}

std::vector<std::string> kernel_sources(const CheckedJob& job, const Isa& isa) {
  const std::unique_ptr<Backend> backend = Engine{.isa = &isa}.backend_for(job.settings.method);
  std::vector<std::string> sources;
  for (std::size_t i = 0; const LoweredSystem& lowered : lower_systems(job)) {
    sources.push_back(backend->source(
        lowered, orbits_in_flight(*job.analyses[kernel_owners(job)[i++]], job.layout.tile_size)));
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
    const std::int64_t orbits =
        orbits_in_flight(*job.analyses[kernel_owners(job)[i]], job.layout.tile_size);
    if (!engine.backend_for(job.settings.method)->store(lowered[i], orbits, cache)) {
      all_kept = false;
    }
  });
  return all_kept;
}

}  // namespace chaosweep
