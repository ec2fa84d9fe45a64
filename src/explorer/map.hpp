// A request for a map, a diagram or a single measurement.
#pragma once

#include "explorer/compiles.hpp"
#include "explorer/reply.hpp"

namespace chaosweep::explorer {

/// Validates the request's job, and refuses one that exceeds the explorer's limits.
std::shared_ptr<CheckedJob> explorable_job(const Value& document);

/// The request has `job`, and the `variables` to send. With `interpret` it compiles nothing, which
/// is quicker for a few points.
Task map_task(const Value& request, Compiles& compiles, int threads);

}  // namespace chaosweep::explorer
