// A request for a map, a diagram or a single measurement.
#pragma once

#include "explorer/compiles.hpp"
#include "explorer/reply.hpp"

namespace chaosweep::explorer {

/// The request's job, if it is one that the explorer takes on.
std::shared_ptr<CheckedJob> explorable_job(const Value& document);

/// The request has `job`, and the `variables` to send. With `interpret` it compiles nothing, which
/// is quicker for a few points.
Task map_task(const Value& request, Compiles& compiles, int threads);

}  // namespace chaosweep::explorer
