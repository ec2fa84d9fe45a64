// A request for the branches and bifurcations that the page draws over a diagram or a map.
#pragma once

#include "explorer/compiles.hpp"
#include "explorer/reply.hpp"

namespace chaosweep::explorer {

/// The request has a `job` with [continuation], and the `state` whose section points to send.
Task skeleton_task(const Value& request, Compiles& compiles, int threads);

}  // namespace chaosweep::explorer
