// Converts the public Job to the internal CheckedJob.
#pragma once

#include "storage/result_reader.hpp"
#include "sweep/run.hpp"

#include "chaosweep/chaosweep.hpp"

namespace chaosweep {
inline namespace v0 {

struct Access {
  static CheckedJob checked(const Job& job);
};

}  // namespace v0
}  // namespace chaosweep
