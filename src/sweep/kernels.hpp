// Generates and compiles a job's kernels, also for instruction sets that this CPU lacks.
#pragma once

#include "backends/native/isa.hpp"
#include "job/job.hpp"

namespace chaosweep {

/// The analysis of each of a job's kernels: first one for each, and then one for each that has a
/// tangent system too.
std::vector<std::size_t> kernel_owners(const CheckedJob& job);

/// The system of each kernel, lowered for the job's method.
std::vector<LoweredSystem> lower_systems(const CheckedJob& job);

/// Why a GPU cannot run a kernel of this analysis, or "".
std::string why_on_cpu(const Analysis& analysis, const LoweredSystem& lowered);

/// The source of each kernel.
std::vector<std::string> kernel_sources(const CheckedJob& job, const Isa& isa);

/// Compiles the job's kernels for each of these instruction sets into `cache`, on the caller's
/// threads. Returns false if the cache is not private or cannot hold them.
bool store_kernels(const CheckedJob& job, std::span<const Isa> isas,
                   const std::filesystem::path& cache, const Monitor& monitor);

}  // namespace chaosweep
