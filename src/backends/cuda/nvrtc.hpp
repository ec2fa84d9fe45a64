// Compiles kernels for a GPU with NVRTC, and caches them.
#pragma once

#include <atomic>
#include <string>

#include "backends/cuda/shared_library.hpp"

namespace chaosweep::cuda {

/// A kernel as machine code, and as PTX for a GPU that is newer than the compiler.
struct Image {
  std::string cubin;
  std::string ptx;
};

class Nvrtc {
 public:
  /// Loads the newest one whose code a driver for this major version of CUDA can run.
  explicit Nvrtc(int driver_major);

  /// `architecture` is the compute capability times 10. Throws Cancelled once `stop` is set.
  Image compile(const std::string& source, int architecture, const std::atomic<bool>* stop) const;

 private:
  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const;
  std::string output(void* program, const std::string& kind) const;
  std::string build(const std::string& source, int architecture,
                    const std::atomic<bool>* stop) const;

  SharedLibrary library_;
  std::string version_;
};

}  // namespace chaosweep::cuda
