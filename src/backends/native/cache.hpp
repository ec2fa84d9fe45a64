// Compiled kernels, kept from run to run. An entry is named by the hash of its source, the kernel
// headers and the flags; it ends with its own checksum, and appears by a rename.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "backends/native/isa.hpp"

namespace chaosweep {

/// A loaded library, for as long as a copy of this lives.
struct NativeCode {
  std::shared_ptr<void> library;
  void* function;
};

/// CHAOSWEEP_CACHE, or else under XDG_CACHE_HOME or the home folder. Empty if there is none.
std::filesystem::path cache_folder();

/// Compiles the source unless the cache has it, and loads `symbol`. A damaged entry is a miss, and
/// without a usable cache the library is built in a temporary folder. Throws Cancelled once `stop`
/// is set.
NativeCode load_kernel(const std::string& source, const Isa& isa, const char* symbol,
                       const std::atomic<bool>* stop = nullptr);

/// What `build` makes for a target, from these inputs and the kernel headers.
std::string cached_bytes(const std::string& target, const std::string& inputs,
                         const std::function<std::string()>& build, const std::atomic<bool>* stop);

/// Puts the kernel into a cache for every CPU with this instruction set, without loading it. False
/// if it compiles, but the cache is not private or cannot hold it.
bool store_kernel(const std::string& source, const Isa& isa,
                  const std::filesystem::path& cache = cache_folder(),
                  const std::atomic<bool>* stop = nullptr);

}  // namespace chaosweep
