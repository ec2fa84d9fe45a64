#include "cli/affinity.hpp"

#include <array>

#include <sched.h>

namespace chaosweep::cli {
namespace {

/// Room for the 8192 cores that Linux supports.
std::array<cpu_set_t, 8> first_mask;
bool has_first_mask = false;

void note_first_mask(int /*count*/, char** /*arguments*/, char** /*environment*/) {
  has_first_mask = sched_getaffinity(0, sizeof first_mask, first_mask.data()) == 0;
}

// The loader calls the functions of this section before it initialises any library.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto on_loading = &note_first_mask;

}  // namespace

void restore_affinity() {
  if (has_first_mask) {
    sched_setaffinity(0, sizeof first_mask, first_mask.data());
  }
}

}  // namespace chaosweep::cli
