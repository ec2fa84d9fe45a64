// Kernel source to a shared library, by the system's C++ compiler.
#pragma once

#include <atomic>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "chaosweep/error.hpp"
#include "input/embedded.hpp"

namespace chaosweep {

/// Kernels cannot be compiled or loaded on this machine, whatever their source.
class NoNativeKernels : public RunError {
 public:
  using RunError::RunError;
};

/// The files of kernels/.
std::span<const EmbeddedFile> kernel_headers();

/// The flags that every kernel is compiled with.
const std::vector<std::string>& kernel_flags();

/// A private folder that is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Throws NoNativeKernels if it cannot.
void write_file(const std::filesystem::path& path, std::string_view text);

/// Compiles inside `folder`, and returns the library's path. Throws Cancelled once `stop` is set.
std::filesystem::path compile_kernel(const std::string& source,
                                     const std::vector<std::string>& isa_flags,
                                     const std::filesystem::path& folder,
                                     const std::atomic<bool>* stop = nullptr);

}  // namespace chaosweep
