// A test double of libcuda.so.1, which runs a kernel's PTX on the CPU by way of translate.py. It
// has NVIDIA's own declarations. The environment sets it up:
//
//   DOUBLE_PYTHON, DOUBLE_TRANSLATOR  the command that translates
//   DOUBLE_FOLDER   where it keeps the kernels that it is given
//   DOUBLE_ARCH, DOUBLE_VERSION, DOUBLE_COUNT  the devices' compute capability, and so on
//   DOUBLE_FAIL, DOUBLE_AFTER  a function that runs out of memory, after this many calls of it
//   DOUBLE_MUTATE   launches of at least this many blocks have one constant wrong
//
// It leaves the files used-device-N and launched-N-blocks in the current folder.
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

namespace {

constexpr CUdeviceptr tag = 1ULL << 62U;

int retained_device = 0;
thread_local CUcontext current = nullptr;
/// Nothing happens before its thread waits for it.
thread_local std::vector<std::function<void()>> stream;

std::string text_of(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

int setting(const char* name, int usual) {
  return text_of(name).empty() ? usual : std::stoi(text_of(name));
}

CUresult outcome(const std::string& function) {
  static std::atomic<int> calls = 0;
  return function == text_of("DOUBLE_FAIL") && calls++ >= setting("DOUBLE_AFTER", 0)
             ? CUDA_ERROR_OUT_OF_MEMORY
             : CUDA_SUCCESS;
}

CUresult outcome_in_context(const std::string& function) {
  return current == nullptr ? CUDA_ERROR_INVALID_CONTEXT : outcome(function);
}

CUresult enqueue(const std::string& function, CUstream given, std::function<void()> work) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const CUresult result =
      given == CU_STREAM_PER_THREAD ? outcome_in_context(function) : CUDA_ERROR_INVALID_HANDLE;
  if (result == CUDA_SUCCESS) {
    stream.push_back(std::move(work));
  }
  return result;
}

void* on_host(CUdeviceptr address) {
  return std::bit_cast<void*>(address - tag);
}

/// Keeps the bytes under their hash, and returns the path.
std::filesystem::path keep(const std::string& bytes, const std::string& ending) {
  std::filesystem::path path = std::filesystem::path(text_of("DOUBLE_FOLDER")) /
                               (std::to_string(std::hash<std::string>()(bytes)) + ending);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "misuse of the double";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = setting("DOUBLE_VERSION", CUDA_VERSION);
  return outcome(__func__);
}

CUresult cuInit(unsigned /*flags*/) {
  return setting("DOUBLE_COUNT", 1) == 0 ? CUDA_ERROR_NO_DEVICE : outcome(__func__);
}

CUresult cuDeviceGetCount(int* count) {
  *count = setting("DOUBLE_COUNT", 1);
  return outcome(__func__);
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return outcome(__func__);
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  std::strncpy(name, ("Double " + std::to_string(device)).c_str(), length);
  return outcome(__func__);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  const int architecture = setting("DOUBLE_ARCH", 90);
  if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) {
    *value = 2;
  } else if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) {
    *value = architecture / 10;
  } else if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) {
    *value = architecture % 10;
  } else {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return outcome(__func__);
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice /*device*/, unsigned flags) {
  return flags == CU_CTX_SCHED_BLOCKING_SYNC ? outcome(__func__) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  retained_device = device;
  *context = reinterpret_cast<CUcontext>(&retained_device);
  std::ofstream("used-device-" + std::to_string(device)) << getpid();
  return outcome(__func__);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  return outcome(__func__);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return outcome(__func__);
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const CUresult result = outcome_in_context(__func__);
  if (result == CUDA_SUCCESS) {
    *address = std::bit_cast<CUdeviceptr>(::operator new(bytes)) + tag;
  }
  return result;
}

CUresult cuMemFree(CUdeviceptr address) {
  ::operator delete(on_host(address));
  return outcome_in_context(__func__);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream given) {
  return enqueue(__func__, given, [=] { std::memcpy(on_host(to), from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream given) {
  return enqueue(__func__, given, [=] { std::memcpy(to, on_host(from), bytes); });
}

CUresult cuStreamSynchronize(CUstream /*stream*/) {
  for (const std::function<void()>& work : stream) {
    work();
  }
  stream.clear();
  return outcome_in_context(__func__);
}

/// Like a GPU that is newer than the compiler, it refuses machine code.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (const CUresult result = outcome_in_context(__func__); result != CUDA_SUCCESS) {
    return result;
  }
  if (const auto* elf = static_cast<const Elf64_Ehdr*>(image);
      std::memcmp(image, ELFMAG, SELFMAG) == 0) {
    keep({static_cast<const char*>(image), elf->e_shoff}, ".cubin");
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  }
  std::filesystem::path path = keep(static_cast<const char*>(image), ".ptx");
  const std::string command =
      R"("$DOUBLE_PYTHON" "$DOUBLE_TRANSLATOR" "$DOUBLE_FOLDER"/)" + path.filename().string();
  if (!exists(path.replace_extension(".so")) &&
      std::system(command.c_str()) != 0) {  // NOLINT(cert-env33-c, concurrency-mt-unsafe)
    return CUDA_ERROR_INVALID_PTX;
  }
  *module = static_cast<CUmodule>(dlopen(path.c_str(), RTLD_NOW));
  return *module != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule module) {
  dlclose(module);
  return outcome_in_context(__func__);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  *function = static_cast<CUfunction>(dlsym(module, "run"));
  return std::strcmp(name, "chaosweep_kernel") == 0 ? outcome_in_context(__func__)
                                                    : CUDA_ERROR_NOT_FOUND;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*function*/,
                                                     int /*threads*/, size_t /*shared*/) {
  *blocks = 2;
  return outcome_in_context(__func__);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned /*y*/, unsigned /*z*/,
                        unsigned threads, unsigned /*y*/, unsigned /*z*/, unsigned /*shared*/,
                        CUstream given, void** arguments, void** /*extra*/) {
  const auto run =
      reinterpret_cast<void (*)(const void*, unsigned, unsigned, std::uint64_t)>(function);
  const auto parameters = *static_cast<const std::array<std::uint64_t, 2>*>(arguments[0]);
  std::ofstream("launched-" + std::to_string(blocks) + "-blocks") << getpid();
  const bool mutated = blocks >= static_cast<unsigned>(setting("DOUBLE_MUTATE", -1));
  return enqueue(__func__, given, [=] {
    for (unsigned i = blocks * threads; i-- > 0;) {
      run(parameters.data(), i / threads, i % threads, mutated ? 1 : 0);
    }
  });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
