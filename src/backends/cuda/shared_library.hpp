// NVIDIA's libraries are loaded at run time, so that the program builds and runs without them.
#pragma once

#include <string>

#include <dlfcn.h>

#include "chaosweep/error.hpp"

namespace chaosweep::cuda {

/// It is never unloaded, since the driver keeps threads of its own.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name)
      : name_(name), handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

  bool is_loaded() const { return handle_ != nullptr; }

  /// Each argument must have exactly the type of its parameter.
  template <class Result = int, class... Arguments>
  Result call(const char* function, Arguments... arguments) const {
    void* address = dlsym(handle_, function);
    if (address == nullptr) {
      throw RunError(name_ + " is too old: it lacks " + function);
    }
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

 private:
  std::string name_;
  void* handle_;
};

}  // namespace chaosweep::cuda
