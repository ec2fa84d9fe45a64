// The instruction sets that kernels are compiled for.
#pragma once

#include <string>
#include <vector>

namespace chaosweep {

struct Isa {
  std::string name;
  int vector_bytes;  ///< 0 for scalar code.
  int registers;
  std::vector<std::string> flags;
  bool runs_here;
  /// Computing two vectors' series at once hides latency, and spills registers. With AVX-512 that
  /// pays on AMD's Zen 5, and costs a sixth on Intel's Ice Lake.
  bool likes_pairs = true;
};

/// Those of this architecture, the slowest first.
const std::vector<Isa>& known_isas();

/// The one of this name, or the fastest for "". Refuses one that the CPU lacks, if it is `to_run`.
const Isa& choose_isa(const std::string& name, bool to_run = true);

/// The instruction set with the flags that other CPUs would give it. On x86, those of scalar code
/// depend on whether the CPU has FMA.
std::vector<Isa> variants_of(const Isa& isa);

/// Without it kernels give the same bits through a software `fma`, far more slowly.
bool cpu_has_fma();

}  // namespace chaosweep
