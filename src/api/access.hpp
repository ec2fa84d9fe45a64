// The way from the public Job to the validated one of the layers.
#pragma once

#include "storage/result_reader.hpp"
#include "sweep/run.hpp"

namespace chaosweep {
/// The public header makes `chaosweep::Job` ambiguous, so all that names the layers' comes first.
using Plan = Job;
}  // namespace chaosweep

#include "chaosweep/chaosweep.hpp"

namespace chaosweep {
inline namespace v0 {

struct Access {
  static Plan plan(const Job& job);
};

}  // namespace v0
}  // namespace chaosweep
