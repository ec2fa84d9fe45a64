// A back end compiles a lowered system into a Flow.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "flow/flow.hpp"

namespace chaosweep {

/// `orbits` is the most that the flow will be given at a time. It does not affect results. All
/// three calls are safe from several threads.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::unique_ptr<Flow> compile(const LoweredSystem& lowered,
                                        std::int64_t orbits) const = 0;

  /// The code that `compile` generates; "" if it needs none.
  virtual std::string source(const LoweredSystem& lowered, std::int64_t orbits) const = 0;

  /// Compiles that code into a cache for other machines, without running it. Returns false if the
  /// cache is not private or cannot hold it.
  virtual bool store(const LoweredSystem& lowered, std::int64_t orbits,
                     const std::filesystem::path& cache) const = 0;
};

}  // namespace chaosweep
