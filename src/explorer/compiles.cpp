#include "explorer/compiles.hpp"

#include <algorithm>
#include <thread>

#include "input/text.hpp"
#include "job/tiling.hpp"
#include "sweep/kernels.hpp"

namespace chaosweep::explorer {
namespace {

constexpr int most_at_once = 2;
constexpr std::size_t most_remembered = 256;
constexpr std::chrono::milliseconds polling_interval{5};

std::int64_t orbits_of(const CheckedJob& job) {
  return orbits_in_flight(*job.analyses[0], job.layout.tile_size);
}

}  // namespace

Compiles::Outcome Compiles::find(const std::string& source, const Value& document) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = outcomes_.find(source); known != outcomes_.end()) {
    return known->second;
  }
  const auto ended = [](const auto& entry) {
    return entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  if (std::ssize(outcomes_) - std::ranges::count_if(outcomes_, ended) >= most_at_once) {
    return {};
  }
  if (outcomes_.size() >= most_remembered) {
    std::erase_if(outcomes_, ended);
  }
  return outcomes_[source] = std::async(std::launch::async, [engine = engine_, document]() mutable {
           std::string warning;
           engine.warn = [&](const std::string& text) { warning = text; };
           const CheckedJob job(document, {});
           for (const LoweredSystem& lowered : lower_systems(job)) {
             engine.compile(lowered, orbits_of(job));
           }
           return warning;
         });
}

Engine Compiles::wait_for(const CheckedJob& job, const Value& document, const Monitor& monitor,
                          const Warn& warn) {
  const std::string source = join(kernel_sources(job, *engine_.isa));
  Outcome outcome;
  while (!outcome.valid() || outcome.wait_for(polling_interval) != std::future_status::ready) {
    if (monitor.stop) {
      throw Cancelled();
    }
    if (!outcome.valid() && !(outcome = find(source, document)).valid()) {
      std::this_thread::sleep_for(polling_interval);
    }
  }
  Engine engine = engine_;
  try {
    engine.interpret = !outcome.get().empty();
  } catch (const std::exception&) {
    // The cause, such as a full disk, may be gone by the next request.
    const std::scoped_lock lock(mutex_);
    outcomes_.erase(source);
    throw;
  }
  if (engine.interpret) {
    warn(outcome.get());
  }
  return engine;
}

}  // namespace chaosweep::explorer
