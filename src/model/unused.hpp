// Names that a job defines or varies, and nothing reads.
#pragma once

#include "model/scope.hpp"

namespace chaosweep {

/// Drops the parameters that nothing uses from the job, and refuses those that the job added or
/// sweeps. To be called once everything has been read.
void drop_unused(Value& job, const Scope& scope, const std::vector<std::string>& added,
                 const std::vector<Entry>& swept);

}  // namespace chaosweep
