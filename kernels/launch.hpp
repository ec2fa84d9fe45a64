// One launch of a GPU's kernel works on the orbits of many calls. All pointers are the device's.
#pragma once

#include "kernels/call.hpp"

namespace chaosweep::kernel {

inline constexpr unsigned block_threads = 128;

/// What one thread does.
struct Ticket {
  const Call* call;
  int orbit;
  unsigned short steps;  ///< Out: those taken in this launch.
  bool finished;         ///< Out.
};

struct Launch {
  Ticket* tickets;
  unsigned threads;
  unsigned short budget;  ///< The most steps for each orbit.
};

}  // namespace chaosweep::kernel
