#include "sweep/kernels.hpp"

#include <algorithm>

#include "flow/cache.hpp"
#include "flow/engine.hpp"
#include "job/tiling.hpp"
#include "sweep/threads.hpp"

namespace chaosweep {
namespace {

/// On x86 the flags of scalar code depend on whether the CPU has FMA.
std::vector<Isa> variants_of(const Isa& isa) {
  std::vector<Isa> variants{isa};
#if defined(__x86_64__)
  if (Isa other = isa; isa.vector_bytes == 0) {
    if (std::erase(other.flags, "-mfma") == 0) {
      other.flags.emplace_back("-mfma");
    }
    variants.push_back(std::move(other));
  }
#endif
  return variants;
}

}  // namespace

std::vector<std::string> kernel_sources(const Job& job, const Isa& isa) {
  std::vector<std::string> sources;
  for (const Job::Part& part : job.parts) {
    const std::unique_ptr<Flow> flow = Engine::build(*part.analysis->system, job.settings);
    sources.push_back(
        Engine{.isa = &isa}.source(*flow, orbits_in_flight(*part.analysis, job.layout.tile_size)));
  }
  return sources;
}

bool store_kernels(const Job& job, std::span<const Isa> isas, const std::filesystem::path& cache,
                   const Monitor& monitor) {
  if (is_odeint(job.settings.method)) {
    isas = {&choose_isa("scalar"), 1};
  }
  std::vector<std::pair<std::string, Isa>> kernels;
  for (const Isa& isa : isas) {
    for (const std::string& source : kernel_sources(job, isa)) {
      for (const Isa& variant : variants_of(isa)) {
        kernels.emplace_back(source, variant);
      }
    }
  }
  std::atomic<bool> all_kept = true;
  parallel_for(kernels.size(), [&](std::size_t i) {
    if (!store_kernel(kernels[i].first, kernels[i].second, cache, &monitor.stop)) {
      all_kept = false;
    }
  });
  return all_kept;
}

}  // namespace chaosweep
