// Finds the initial condition that puts a dragged body under the pointer.
#pragma once

#include "input/value.hpp"

namespace chaosweep::explorer {

/// The request has a model's `job`, the number of a `body`, the present `state`, and the `target`
/// along the two directions in space that are `right` and `up` on the screen. Returns the values
/// for [initial] and [parameters] that release the body at rest, as near to there as it can get.
Value place_body(const Value& request);

}  // namespace chaosweep::explorer
