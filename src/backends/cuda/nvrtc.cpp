#include "backends/cuda/nvrtc.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "backends/native/cache.hpp"
#include "backends/native/compiler.hpp"
#include "flow/flow.hpp"
#include "input/text.hpp"

namespace chaosweep::cuda {
namespace {

constexpr int oldest_major = 12;
constexpr int oldest_minor = 9;

/// NVRTC rounds division and roots correctly, and keeps subnormal numbers, unless told otherwise.
const std::vector<std::string> nvrtc_options{"--std=c++20", "--device-as-default-execution-space",
                                             "--fmad=false", "--disable-warnings", "--no-cache"};

SharedLibrary find_nvrtc(int driver_major) {
  for (int major = driver_major; major >= oldest_major; --major) {
    if (SharedLibrary library(fmt::format("libnvrtc.so.{}", major)); library.is_loaded()) {
      return library;
    }
  }
  throw RunError(fmt::format(
      "NVIDIA's compiler libnvrtc.so.{0} cannot be loaded. Install it with `pip install {1}`, or "
      "put "
      "the `lib64` of a CUDA {0} toolkit on LD_LIBRARY_PATH",
      driver_major, driver_major == oldest_major ? "nvidia-cuda-nvrtc-cu12" : "'chaosweep[cuda]'"));
}

int is_stopped(void* stop, void* /*reserved*/) {
  return stop != nullptr && *static_cast<const std::atomic<bool>*>(stop) ? 1 : 0;
}

}  // namespace

template <class... Arguments>
void Nvrtc::call(const char* function, Arguments... arguments) const {
  if (const int result = library_.call(function, arguments...); result != 0) {
    throw RunError(fmt::format("{} failed: {}", function,
                               library_.call<const char*>("nvrtcGetErrorString", result)));
  }
}

Nvrtc::Nvrtc(int driver_major) : library_(find_nvrtc(driver_major)) {
  int major = 0;
  int minor = 0;
  call("nvrtcVersion", &major, &minor);
  version_ = fmt::format("{}.{}", major, minor);
  if (major == oldest_major && minor < oldest_minor) {
    throw RunError(
        fmt::format("NVRTC {} is too old; {}.{} or later is needed, as from `pip install "
                    "nvidia-cuda-nvrtc-cu12`",
                    version_, oldest_major, oldest_minor));
  }
}

std::string Nvrtc::output(void* program, const std::string& kind) const {
  std::size_t size = 0;
  call(("nvrtcGet" + kind + "Size").c_str(), program, &size);
  std::string bytes(size, '\0');
  call(("nvrtcGet" + kind).c_str(), program, bytes.data());
  return bytes;
}

/// The PTX, which ends with a zero byte, and then the cubin.
std::string Nvrtc::build(const std::string& source, int architecture,
                         const std::atomic<bool>* stop) const {
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const EmbeddedFile& header : kernel_headers()) {
    names.push_back(fmt::format("kernels/{}.hpp", header.name));
    texts.emplace_back(header.text);
  }
  const auto pointers = [](const std::vector<std::string>& strings) {
    std::vector<const char*> all(strings.size());
    std::ranges::transform(strings, all.begin(), &std::string::c_str);
    return all;
  };
  void* program = nullptr;
  call("nvrtcCreateProgram", &program, source.c_str(), "kernel.cu", static_cast<int>(names.size()),
       pointers(texts).data(), pointers(names).data());
  call("nvrtcSetFlowCallback", program, &is_stopped, stop);
  std::vector<std::string> options = nvrtc_options;
  options.push_back(fmt::format("--gpu-architecture=sm_{}", architecture));
  const bool built = library_.call("nvrtcCompileProgram", program, static_cast<int>(options.size()),
                                   pointers(options).data()) == 0;
  std::string bytes =
      built ? output(program, "PTX") + output(program, "CUBIN") : output(program, "ProgramLog");
  call("nvrtcDestroyProgram", &program);
  if (stop != nullptr && *stop) {
    throw Cancelled();
  }
  if (!built) {
    constexpr std::size_t shown = 2000;
    throw RunError(fmt::format("NVRTC {} could not build the kernel for sm_{}.\n{}", version_,
                               architecture, bytes.substr(0, std::min(shown, bytes.find('\0')))));
  }
  return bytes;
}

Image Nvrtc::compile(const std::string& source, int architecture,
                     const std::atomic<bool>* stop) const {
  int count = 0;
  call("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> known(count);
  call("nvrtcGetSupportedArchs", known.data());
  const auto newer = std::ranges::upper_bound(known, architecture);
  if (newer == known.begin()) {
    throw RunError(
        fmt::format("this GPU's compute capability, {:.1f}, is too old for NVRTC {}. NVRTC 12.9 "
                    "knows older GPUs: "
                    "`pip uninstall nvidia-cuda-nvrtc; pip install nvidia-cuda-nvrtc-cu12`",
                    architecture / 10.0, version_));
  }
  const int target = *std::prev(newer);
  const std::string bytes = cached_bytes(
      fmt::format("sm_{}", target), source + join(nvrtc_options) + version_,
      [&] { return build(source, target, stop); }, stop);
  const std::size_t end = bytes.find('\0');
  return {bytes.substr(end + 1), bytes.substr(0, end)};
}

}  // namespace chaosweep::cuda
