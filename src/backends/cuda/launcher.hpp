// A tile is far too small to fill a GPU. So one thread joins the calls of many tiles into each
// launch, and their orbits stay on the device from one launch to the next.
#pragma once

#include <condition_variable>
#include <functional>
#include <thread>
#include <vector>

#include "backends/cuda/gpu.hpp"

namespace chaosweep::cuda {

class Launcher {
 public:
  /// A call with fewer orbits than a warp has threads is small.
  static constexpr std::size_t warp_threads = 32;

  /// A packed call on the device.
  struct Request {
    Request(Address call, int count, const std::atomic<bool>& stop_flag);

    std::vector<kernel::Ticket> left;  ///< The unfinished orbits.
    const std::atomic<bool>& stop;
    bool to_the_end = false;  ///< Even where the CPU would be faster.
    std::function<void()> done;
    std::int64_t lane_steps = 0;
    std::int64_t useful_steps = 0;
    std::exception_ptr failure;
  };

  Launcher(Gpu& gpu, Gpu::Kernel kernel);

  /// The orbits of one full launch.
  std::size_t capacity() const { return 2 * kernel_.resident_threads; }

  /// One orbit is slower on a GPU than on a CPU. So a few are worth sending only beside many
  /// others.
  bool is_worth_sending(std::size_t orbits) const;

  /// `done` is called on another thread: when the orbits have finished, those left are not worth
  /// keeping, `stop` is set, or the device has failed.
  void submit(Request& request);

 private:
  void serve(const std::stop_token& token);
  void launch(std::span<Request* const> requests);

  const Gpu& gpu_;
  Gpu::Kernel kernel_;
  Gpu::Block tickets_;
  unsigned short budget_ = 16;
  std::atomic<std::size_t> load_ = 0;  ///< The orbits on the device.
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<Request*> arrivals_;
  std::jthread thread_;
};

}  // namespace chaosweep::cuda
