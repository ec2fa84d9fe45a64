// Shows how a run goes: a bar on a terminal, an occasional plain line in a log.
#pragma once

#include <thread>

#include "sweep/run.hpp"

namespace chaosweep::cli {

class ProgressDisplay {
 public:
  /// Watches `progress` for as long as it lives.
  explicit ProgressDisplay(const Progress& progress);

 private:
  std::jthread thread_;
};

}  // namespace chaosweep::cli
