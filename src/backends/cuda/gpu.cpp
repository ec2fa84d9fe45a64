#include "backends/cuda/gpu.hpp"

#include <array>
#include <charconv>

#include <fmt/format.h>

#include "backends/native/process.hpp"
#include "input/text.hpp"

namespace chaosweep::cuda {
namespace {

// The values are those of cuda.h.
constexpr int out_of_memory = 2;
constexpr int no_device = 100;
constexpr int no_binary_for_gpu = 209;
constexpr int multiprocessor_count = 16;
constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;
constexpr unsigned blocking_sync = 4;
/// Each thread's own stream, so that copies overlap with another thread's launch.
constexpr std::uintptr_t stream_per_thread = 2;

constexpr int oldest_driver = 12000;

RunError no_gpu_found() {
  const std::string visible = environment_value("CUDA_VISIBLE_DEVICES");
  return RunError{"NVIDIA's driver finds no GPU. " +
                  (visible.empty() ? "On a cluster, ask the scheduler for one"
                                   : "CUDA_VISIBLE_DEVICES is " + quote(visible))};
}

}  // namespace

DeviceName::DeviceName(const std::string& text) : is_gpu(text.starts_with("cuda")) {
  constexpr std::string_view numbered = "cuda:";
  const char* end = text.data() + text.size();
  if (int given = -1; text.starts_with(numbered) &&
                      std::from_chars(text.data() + numbered.size(), end, given).ptr == end &&
                      given >= 0) {
    number = given;
  } else if (!text.empty() && text != "cpu" && text != "cuda") {
    throw InputError("the device must be cpu, cuda or cuda:N with N from 0, not " + quote(text));
  }
}

void Gpu::check(const char* function, int result) const {
  if (result == 0) {
    return;
  }
  if (result == no_device) {
    throw no_gpu_found();
  }
  const char* cause = nullptr;
  if (driver_.call("cuGetErrorString", result, &cause) != 0) {
    cause = "unknown error";
  }
  throw RunError(fmt::format(
      "{} failed on the GPU: {} ({}){}", function, cause, result,
      result == out_of_memory
          ? ". A run needs about 2 GB of its memory; `nvidia-smi` shows what else uses it"
          : ""));
}

template <class... Arguments>
void Gpu::call(const char* function, Arguments... arguments) const {
  if (context_ != nullptr) {
    check("cuCtxSetCurrent", driver_.call("cuCtxSetCurrent", context_));
  }
  check(function, driver_.call(function, arguments...));
}

/// For destructors. All results have been copied back by then, or an error is being reported.
template <class... Arguments>
void Gpu::release(const char* function, Arguments... arguments) const noexcept {
  try {
    call(function, arguments...);
  } catch (const RunError&) {
    return;
  }
}

int Gpu::driver_major() const {
  if (!driver_.is_loaded()) {
    throw RunError(
        "NVIDIA's driver (libcuda.so.1) cannot be loaded, so this machine has no usable GPU. "
        "Without `--device cuda` the job runs on the CPU, with the same results");
  }
  int version = 0;
  call("cuDriverGetVersion", &version);
  if (version < oldest_driver) {
    throw RunError(
        fmt::format("NVIDIA's driver is too old: it is for CUDA {}.{}, and {} or later is needed",
                    version / 1000, version % 1000 / 10, oldest_driver / 1000));
  }
  return version / 1000;
}

int Gpu::choose(std::optional<int> number, int place) const {
  call("cuInit", 0U);
  int count = 0;
  call("cuDeviceGetCount", &count);
  if (count == 0) {
    throw no_gpu_found();
  }
  if (number >= count) {
    throw RunError(fmt::format("there is no cuda:{}: this process sees {} GPU{}, counted from 0",
                               number.value_or(0), count, count == 1 ? "" : "s"));
  }
  int device = 0;
  call("cuDeviceGet", &device, number.value_or(place % count));
  return device;
}

int Gpu::attribute(int which) const {
  int value = 0;
  call("cuDeviceGetAttribute", &value, which, device_);
  return value;
}

Gpu::Gpu(std::optional<int> number, int place)
    : major_(driver_major()), device_(choose(number, place)), compiler_(major_) {
  std::array<char, 256> name{};
  call("cuDeviceGetName", name.data(), static_cast<int>(name.size()) - 1, device_);
  name_ = name.data();
  // Otherwise a thread that waits for the device takes a whole core.
  call("cuDevicePrimaryCtxSetFlags_v2", device_, blocking_sync);
  void* context = nullptr;
  call("cuDevicePrimaryCtxRetain", &context, device_);
  context_ = context;
  try {
    call("cuMemAlloc_v2", &memory_, memory_bytes);
  } catch (const RunError&) {
    release("cuDevicePrimaryCtxRelease_v2", device_);
    throw;
  }
}

Gpu::~Gpu() {
  release("cuMemFree_v2", memory_);
  release("cuDevicePrimaryCtxRelease_v2", device_);
}

Gpu::Kernel Gpu::load(const std::string& source, const std::atomic<bool>* stop) const {
  const Image image = compiler_.compile(
      source, 10 * attribute(compute_capability_major) + attribute(compute_capability_minor), stop);
  void* module = nullptr;
  call("cuCtxSetCurrent", context_);
  if (const int result = driver_.call("cuModuleLoadData", &module, image.cubin.c_str());
      result == no_binary_for_gpu) {
    call("cuModuleLoadData", &module, image.ptx.c_str());
  } else {
    check("cuModuleLoadData", result);
  }
  Kernel kernel{{module, [this](void* loaded) { release("cuModuleUnload", loaded); }}, nullptr, 0};
  call("cuModuleGetFunction", &kernel.function, module, "chaosweep_kernel");
  int blocks = 0;
  call("cuOccupancyMaxActiveBlocksPerMultiprocessor", &blocks, kernel.function,
       int{kernel::block_threads}, std::size_t{0});
  kernel.resident_threads =
      std::size_t{kernel::block_threads} * blocks * attribute(multiprocessor_count);
  return kernel;
}

Gpu::Block Gpu::reserve(std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  bytes = (bytes / alignment + 1) * alignment;
  const std::scoped_lock lock(mutex_);
  Address start = memory_;
  for (auto next = reserved_.begin(); next != reserved_.end() && next->first < start + bytes;
       ++next) {
    start = next->second;
  }
  if (start + bytes > memory_ + memory_bytes) {
    return {};
  }
  return {&reserved_.emplace(start, start + bytes).first->first, [this](const Address* block) {
            const std::scoped_lock again(mutex_);
            reserved_.erase(Address{*block});
          }};
}

void Gpu::upload(std::span<const std::byte> from, Address to) const {
  call("cuMemcpyHtoDAsync_v2", to, from.data(), from.size(), stream_per_thread);
  call("cuStreamSynchronize", stream_per_thread);
}

void Gpu::download(Address from, std::span<std::byte> to) const {
  call("cuMemcpyDtoHAsync_v2", to.data(), from, to.size(), stream_per_thread);
  call("cuStreamSynchronize", stream_per_thread);
}

void Gpu::launch(const Kernel& kernel, kernel::Launch launch) const {
  std::array<void*, 1> arguments{&launch};
  const unsigned blocks = (launch.threads - 1) / kernel::block_threads + 1;
  call("cuLaunchKernel", kernel.function, blocks, 1U, 1U, kernel::block_threads, 1U, 1U, 0U,
       stream_per_thread, arguments.data(), static_cast<void**>(nullptr));
  call("cuStreamSynchronize", stream_per_thread);
}

std::shared_ptr<Gpu> open_device(const std::string& name, int place) {
  const DeviceName device(name);
  return device.is_gpu ? std::make_shared<Gpu>(device.number, place) : nullptr;
}

}  // namespace chaosweep::cuda
