// The back end for NVIDIA's GPUs: the same generator and steppers, with one orbit to a thread.
#pragma once

#include "backends/cuda/gpu.hpp"
#include "flow/flow.hpp"

namespace chaosweep::cuda {

/// A job with fewer orbits that can run side by side is faster on a CPU.
inline constexpr std::int64_t least_orbits = 2048;

/// "" if a GPU can run it.
std::string why_unfit(const LoweredSystem& lowered);

std::string source_of(const LoweredSystem& lowered);

/// A flow that shares its work between the GPU and `on_cpu`, which gives the same bits. While a
/// call waits for the device, its thread takes other tasks of oneTBB. Throws Cancelled once `stop`
/// is set.
std::unique_ptr<Flow> compile(std::shared_ptr<Gpu> gpu, std::unique_ptr<Flow> on_cpu,
                              const std::atomic<bool>* stop);

}  // namespace chaosweep::cuda
