#include "backends/cuda/cuda.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <utility>

#include <fmt/format.h>
#include <tbb/task.h>

#include "backends/cuda/launcher.hpp"
#include "backends/cuda/packed_call.hpp"
#include "codegen/printer.hpp"

namespace chaosweep::cuda {
namespace {

using kernel::Call;
using kernel::Orbit;

/// Beyond these a step's values lie in memory, not in registers, and NVRTC takes a minute.
constexpr int most_states = 32;
constexpr double most_operations = 6000;

/// The comparison with the CPU takes up to this many orbits, for up to this many steps each.
constexpr std::size_t trial_orbits = 32;
constexpr long long trial_steps = 1000;

std::size_t count_due(const Call& call) {
  return std::count_if(call.orbits + call.first, call.orbits + call.count,
                       [&](const Orbit& orbit) { return is_due(orbit, call); });
}

/// CPUs and GPUs make different NaNs.
bool have_same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

bool have_same_progress(const Orbit& a, const Orbit& b) {
  return a.steps == b.steps && a.status == b.status && a.recorded == b.recorded &&
         a.periods == b.periods && have_same_bits(a.phase, b.phase);
}

class CudaFlow final : public Flow {
 public:
  CudaFlow(std::shared_ptr<Gpu> gpu, Gpu::Kernel kernel, std::unique_ptr<Flow> on_cpu)
      : Flow(on_cpu->lowered(), static_cast<double>(on_cpu->usual_budget())),
        gpu_(std::move(gpu)),
        on_cpu_(std::move(on_cpu)),
        launcher_(*gpu_, std::move(kernel)) {}

  /// One launch runs while the host prepares the next.
  std::int64_t orbits_to_fill() const override {
    return 2 * static_cast<std::int64_t>(launcher_.capacity());
  }

  void advance(Call& call, Monitor& monitor) const override {
    const std::size_t due = count_due(call);
    if (!launcher_.is_worth_sending(due)) {
      return on_cpu_->advance(call, monitor);
    }
    if (due < Launcher::warp_threads) {
      // Try the CPU briefly first: the short orbits of Newton's method end before a launch would.
      const long long budget = std::exchange(call.budget, call.budget / 100 + 1);
      on_cpu_->advance(call, monitor);
      call.budget = budget;
    }
    const PackedCall packed(call, lowered(), due);
    if (packed.count() > 0 && !(is_trusted(call, monitor) && send(call, packed, monitor))) {
      on_cpu_->advance(call, monitor);
    }
  }

 private:
  /// Returns false if the device's memory is full at present.
  bool send(Call& call, const PackedCall& packed, Monitor& monitor) const {
    const Gpu::Block place = gpu_->reserve(packed.size());
    if (!place) {
      return false;
    }
    {
      std::vector<std::byte> block(packed.first_sample());
      packed.pack(block, *place);
      gpu_->upload(block, *place);
    }
    Launcher::Request request(*place, packed.count(), monitor.stop);
    tbb::task::suspend([&](tbb::task::suspend_point point) {
      request.done = [point] { tbb::task::resume(point); };
      launcher_.submit(request);
    });
    packed.unpack(fetch(packed, request, *place));
    call.lane_steps += request.lane_steps;
    call.useful_steps += request.useful_steps;
    monitor.gpu_steps += request.useful_steps;
    return true;
  }

  std::vector<std::byte> fetch(const PackedCall& packed, const Launcher::Request& request,
                               Address place) const {
    if (request.failure) {
      std::rethrow_exception(request.failure);
    }
    std::vector<std::byte> block(packed.size());
    gpu_->download(place + packed.first_changed(),
                   std::span(block).subspan(packed.first_changed()));
    return block;
  }

  /// Until enough steps have been compared, copies of each call's first orbits run on both. Returns
  /// false if there is no room for that at present.
  bool is_trusted(const Call& call, Monitor& monitor) const {
    const std::scoped_lock lock(trust_mutex_);
    if (compared_steps_ >= trial_steps) {
      return true;
    }
    const PackedCall packed(call, lowered(), trial_orbits);
    const Gpu::Block place = gpu_->reserve(packed.size());
    if (!place) {
      return false;
    }
    std::vector<std::byte> on_cpu(packed.size());
    const auto fill = [&](Address base) {
      packed.pack(on_cpu, base);
      for (Orbit& orbit : packed.orbits_in(on_cpu)) {
        orbit.max_steps = std::min(orbit.max_steps, orbit.steps + trial_steps);
      }
    };
    fill(*place);
    gpu_->upload(on_cpu, *place);
    fill(std::bit_cast<Address>(on_cpu.data()));
    for (Call& copy = *reinterpret_cast<Call*>(on_cpu.data()); count_due(copy) > 0;) {
      on_cpu_->advance(copy, monitor);
    }
    Launcher::Request request(*place, packed.count(), monitor.stop);
    request.to_the_end = true;
    const auto done = std::make_shared<std::promise<void>>();
    request.done = [done] { done->set_value(); };
    launcher_.submit(request);
    done->get_future().wait();
    std::vector<std::byte> on_gpu = fetch(packed, request, *place);
    if (monitor.stop) {
      throw Cancelled();
    }
    if (!std::ranges::equal(packed.orbits_in(on_cpu), packed.orbits_in(on_gpu),
                            have_same_progress) ||
        !std::ranges::equal(packed.reals_in(on_cpu), packed.reals_in(on_gpu), have_same_bits)) {
      throw RunError(fmt::format(
          "the GPU ({}) and the CPU give different bits for the same orbits, so the GPU is not "
          "trusted. The device, its driver or NVRTC may be faulty; `--device cpu` avoids them",
          gpu_->name()));
    }
    compared_steps_ += request.useful_steps;
    return true;
  }

  std::shared_ptr<Gpu> gpu_;
  std::unique_ptr<Flow> on_cpu_;
  mutable Launcher launcher_;
  mutable std::mutex trust_mutex_;
  mutable std::int64_t compared_steps_ = 0;
};

}  // namespace

std::string why_unfit(const LoweredSystem& lowered) {
  if (!lowered.settings.method.in_kernel()) {
    return fmt::format("{} has no kernel for a GPU", lowered.settings.method.name);
  }
  if (lowered.system.states() > most_states || lowered.operations() > most_operations) {
    return fmt::format(
        "it has {} states, twins and tangents included, and {:.0f} operations a step; a GPU takes "
        "up to {} and {}",
        lowered.system.states(), lowered.operations(), most_states, most_operations);
  }
  return "";
}

std::string source_of(const LoweredSystem& lowered) {
  const Method& method = lowered.settings.method;
  return print_gpu_kernel(lowered.program, {method.name, method.stepper, lowered.settings.single});
}

std::unique_ptr<Flow> compile(std::shared_ptr<Gpu> gpu, std::unique_ptr<Flow> on_cpu,
                              const std::atomic<bool>* stop) {
  Gpu::Kernel kernel = gpu->load(source_of(on_cpu->lowered()), stop);
  return std::make_unique<CudaFlow>(std::move(gpu), std::move(kernel), std::move(on_cpu));
}

}  // namespace chaosweep::cuda
