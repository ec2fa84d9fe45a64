// Shows a run's progress: a bar on a terminal, an occasional plain line in a log, or JSON for
// another program.
#pragma once

#include <thread>

#include "sweep/progress.hpp"

namespace chaosweep::cli {

class ProgressDisplay {
 public:
  /// Watches `progress` for as long as it lives.
  ProgressDisplay(const Progress& progress, bool json);

 private:
  std::jthread thread_;
};

}  // namespace chaosweep::cli
