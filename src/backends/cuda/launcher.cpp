#include "backends/cuda/launcher.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace chaosweep::cuda {
namespace {

using kernel::Ticket;
using namespace std::chrono_literals;

/// With this many orbits a GPU is about as fast as the host: each thread has a hundredth of a
/// core's speed.
constexpr std::size_t break_even_orbits = 1024;
/// Long beside the cost of a launch, and short beside a stop or a display's watchdog.
constexpr auto launch_time = 20ms;

}  // namespace

Launcher::Request::Request(Address call, int count, const std::atomic<bool>& stop_flag)
    : stop(stop_flag) {
  left.reserve(count);
  for (int orbit = 0; orbit < count; ++orbit) {
    left.push_back({std::bit_cast<const kernel::Call*>(call), orbit, 0, false});
  }
}

Launcher::Launcher(Gpu& gpu, Gpu::Kernel kernel)
    : gpu_(gpu), kernel_(std::move(kernel)), tickets_(gpu.reserve(capacity() * sizeof(Ticket))) {
  if (!tickets_) {
    throw RunError("other work of this process has filled its memory on the GPU");
  }
  thread_ = std::jthread([this](const std::stop_token& token) { serve(token); });
}

bool Launcher::is_worth_sending(std::size_t orbits) const {
  return orbits >= warp_threads || (orbits > 0 && load_ >= break_even_orbits);
}

void Launcher::submit(Request& request) {
  const std::scoped_lock lock(mutex_);
  arrivals_.push_back(&request);
  arrived_.notify_one();
}

void Launcher::serve(const std::stop_token& token) {
  std::vector<Request*> requests;
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      if (!arrived_.wait(lock, token, [&] { return !arrivals_.empty() || !requests.empty(); })) {
        return;
      }
      requests.insert(requests.end(), arrivals_.begin(), arrivals_.end());
      arrivals_.clear();
    }
    std::exception_ptr failure;
    try {
      launch(requests);
    } catch (...) {
      failure = std::current_exception();
    }
    std::size_t load = 0;
    for (const Request* request : requests) {
      load += request->stop || failure ? 0 : request->left.size();
    }
    load_ = load;
    std::erase_if(requests, [&](Request* request) {
      const std::size_t left = request->left.size();
      if (!failure && !request->stop && (request->to_the_end ? left > 0 : is_worth_sending(left))) {
        return false;
      }
      request->failure = failure;
      // The request may be gone before this returns.
      std::exchange(request->done, {})();
      return true;
    });
  }
}

/// The oldest requests go first, so that tiles finish one after another.
void Launcher::launch(std::span<Request* const> requests) {
  std::vector<Ticket> tickets;
  for (const Request* request : requests) {
    const auto count = std::min(request->left.size(), capacity() - tickets.size());
    std::copy_n(request->left.begin(), count, std::back_inserter(tickets));
  }
  gpu_.upload(std::as_bytes(std::span(tickets)), *tickets_);
  const auto began = std::chrono::steady_clock::now();
  gpu_.launch(kernel_,
              {std::bit_cast<Ticket*>(*tickets_), static_cast<unsigned>(tickets.size()), budget_});
  const auto elapsed = std::chrono::steady_clock::now() - began;
  gpu_.download(*tickets_, std::as_writable_bytes(std::span(tickets)));

  const unsigned short longest = std::ranges::max(tickets, {}, &Ticket::steps).steps;
  if (elapsed > 2 * launch_time) {
    budget_ = std::max(longest / 2, 1);
  } else if (elapsed < launch_time / 2 && longest == budget_) {
    budget_ = std::min<int>(2 * budget_, std::numeric_limits<unsigned short>::max());
  }
  std::span<const Ticket> rest = tickets;
  for (Request* request : requests) {
    const std::span own = rest.first(std::min(request->left.size(), rest.size()));
    rest = rest.subspan(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      request->useful_steps += own[i].steps;
      request->left[i].finished = own[i].finished;
    }
    request->lane_steps += std::ssize(own) * longest;
    std::erase_if(request->left, [](const Ticket& ticket) { return ticket.finished; });
  }
}

}  // namespace chaosweep::cuda
