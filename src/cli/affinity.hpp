// Under OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY, GCC's OpenMP library binds the main thread
// to one core while the program loads. Every other thread and every child would inherit that.
#pragma once

namespace chaosweep::cli {

/// Gives the calling thread back the cores with which the process began. Call it first in `main`.
void restore_affinity();

}  // namespace chaosweep::cli
