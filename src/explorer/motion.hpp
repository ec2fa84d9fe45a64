// One orbit that the page plays, and an optional second one for comparison (its ghost). Samples
// come from dense output, so neither their spacing nor the length of a segment changes a step.
#pragma once

#include <list>

#include "explorer/compiles.hpp"
#include "explorer/reply.hpp"

namespace chaosweep::explorer {

class Motion;

/// The motions that are open.
class Motions {
 public:
  /// Opens the orbit that the `job`'s analysis gives its `point`. The request may ask for a `ghost`
  /// ("twin" or "linear"), keep an earlier motion's `pace`, and go on `from` where that one was.
  Task open(const Value& request, Compiles& compiles);

  /// Sends `count` samples of a `motion`, from number `first` on. It cannot go backwards.
  Task advance(const Value& request);

 private:
  std::mutex mutex_;
  std::int64_t opened_ = 0;
  std::list<std::pair<std::int64_t, std::shared_ptr<Motion>>> recent_;  ///< The latest first.
};

}  // namespace chaosweep::explorer
