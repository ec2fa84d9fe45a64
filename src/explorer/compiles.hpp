// Kernels compile in the background, since a compiler cannot be cancelled as a request can, and
// the next request will most likely want the same kernel.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "backends/engine.hpp"
#include "job/job.hpp"

namespace chaosweep::explorer {

class Compiles {
 public:
  explicit Compiles(Engine engine) : engine_(std::move(engine)) {}

  /// Waits until the kernels of the job's analysis are in the cache, and returns the engine that
  /// finds them there. If this machine cannot compile, that is the interpreter, and `warn` is told
  /// why. `document` is what the job was made from.
  Engine wait_for(const CheckedJob& job, const Value& document, const Monitor& monitor,
                  const Warn& warn);

 private:
  /// The engine's warning, or "".
  using Outcome = std::shared_future<std::string>;

  /// Finds or begins this source's compilation. The future is invalid if too many are running.
  Outcome find(const std::string& source, const Value& document);

  Engine engine_;
  std::mutex mutex_;
  std::map<std::string, Outcome> outcomes_;  ///< By source.
};

}  // namespace chaosweep::explorer
