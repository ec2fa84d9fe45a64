// One NVIDIA GPU, through its driver. Every call is checked, and a failure throws RunError.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "backends/cuda/nvrtc.hpp"
#include "kernels/launch.hpp"

namespace chaosweep::cuda {

/// A device as the user names it: "cpu", "cuda" or "cuda:N".
struct DeviceName {
  /// Refuses any other. "" is the CPU.
  explicit DeviceName(const std::string& text);

  bool is_gpu = false;
  std::optional<int> number;
};

using Address = std::uint64_t;

/// All functions are safe from several threads.
class Gpu {
 public:
  /// What a run takes of the device's memory, at its start, beside its kernels' own.
  static constexpr std::size_t memory_bytes = std::size_t{1} << 30U;

  /// A part of that memory, until the last copy of this goes.
  using Block = std::shared_ptr<const Address>;

  struct Kernel {
    std::shared_ptr<void> module;
    void* function;
    std::size_t resident_threads;  ///< How many the device runs at once.
  };

  /// Without a number, the processes of a node take its GPUs in turn, by their `place`.
  Gpu(std::optional<int> number, int place);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  const std::string& name() const { return name_; }

  /// Compiles the source unless the cache has it. Throws Cancelled once `stop` is set.
  Kernel load(const std::string& source, const std::atomic<bool>* stop) const;

  /// Empty if there is no room at present.
  Block reserve(std::size_t bytes);

  // These three return when the device is done.
  void upload(std::span<const std::byte> from, Address to) const;
  void download(Address from, std::span<std::byte> to) const;
  void launch(const Kernel& kernel, kernel::Launch launch) const;

 private:
  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const;
  template <class... Arguments>
  void release(const char* function, Arguments... arguments) const noexcept;
  void check(const char* function, int result) const;
  int driver_major() const;
  int choose(std::optional<int> number, int place) const;
  int attribute(int which) const;

  SharedLibrary driver_{"libcuda.so.1"};
  void* context_ = nullptr;
  int major_;
  int device_;
  Nvrtc compiler_;
  std::string name_;
  Address memory_ = 0;
  std::mutex mutex_;
  std::map<Address, Address> reserved_;  ///< The end of each block, by its start.
};

/// The GPU of this name, or none for the CPU.
std::shared_ptr<Gpu> open_device(const std::string& name, int place = 0);

}  // namespace chaosweep::cuda
