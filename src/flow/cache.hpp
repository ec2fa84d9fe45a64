// Compiled kernels, kept from run to run. An entry is named by the hash of its source, the kernel
// headers and the flags; it ends with its own checksum, and appears by a rename.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "flow/isa.hpp"

namespace chaosweep {

/// A loaded library, for as long as a copy of this lives.
struct NativeCode {
  std::shared_ptr<void> library;
  void* function;
};

/// CHAOSWEEP_CACHE, or else under XDG_CACHE_HOME or the home folder. Empty if there is none.
std::filesystem::path cache_folder();

/// Compiles the source unless the cache has it, and loads `symbol`. A damaged entry is a miss, and
/// without a usable cache the library is built in a temporary folder.
NativeCode load_kernel(const std::string& source, const Isa& isa, const char* symbol);

/// Puts the kernel into the cache, without loading it.
void store_kernel(const std::string& source, const Isa& isa);

}  // namespace chaosweep
