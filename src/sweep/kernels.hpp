// A job's kernels for instruction sets that this machine need not have.
#pragma once

#include "backends/native/isa.hpp"
#include "job/job.hpp"

namespace chaosweep {

/// Each analysis's system, made ready for the job's method.
std::vector<LoweredSystem> lower_systems(const CheckedJob& job);

/// The source of each analysis's kernel.
std::vector<std::string> kernel_sources(const CheckedJob& job, const Isa& isa);

/// Compiles into a cache what any CPU with one of these instruction sets would load, on the threads
/// of the caller. False if the cache is not private or cannot hold them.
bool store_kernels(const CheckedJob& job, std::span<const Isa> isas,
                   const std::filesystem::path& cache, const Monitor& monitor);

}  // namespace chaosweep
