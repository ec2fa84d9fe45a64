// One orbit that the page plays, with its ghost. It is sampled by dense output, leg after leg, so
// neither the spacing of the samples nor how many are asked for at once changes a step.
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

  /// Sends `count` samples of a `motion`, from the number `first` on. Numbers only rise.
  Task advance(const Value& request);

 private:
  std::mutex mutex_;
  std::int64_t opened_ = 0;
  std::list<std::pair<std::int64_t, std::shared_ptr<Motion>>> recent_;  ///< The latest first.
};

}  // namespace chaosweep::explorer
