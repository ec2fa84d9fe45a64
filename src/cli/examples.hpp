// The jobs of examples/, which are embedded so that they are at hand without a checkout.
#pragma once

#include <span>

#include "input/embedded.hpp"

namespace chaosweep {

std::span<const EmbeddedFile> example_jobs();

}  // namespace chaosweep
