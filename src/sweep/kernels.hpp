// Generates and compiles a job's kernels, also for instruction sets that this CPU lacks.
#pragma once

#include "backends/native/isa.hpp"
#include "job/job.hpp"

namespace chaosweep {

/// Each analysis's system, lowered for the job's method.
std::vector<LoweredSystem> lower_systems(const CheckedJob& job);

/// The source of each analysis's kernel.
std::vector<std::string> kernel_sources(const CheckedJob& job, const Isa& isa);

/// Compiles the job's kernels for each of these instruction sets into `cache`, on the caller's
/// threads. Returns false if the cache is not private or cannot hold them.
bool store_kernels(const CheckedJob& job, std::span<const Isa> isas,
                   const std::filesystem::path& cache, const Monitor& monitor);

}  // namespace chaosweep
