#include "backends/native/isa.hpp"

#include <algorithm>

#include "chaosweep/error.hpp"
#include "input/text.hpp"

namespace chaosweep {

bool cpu_has_fma() {
#if defined(__x86_64__)
  return static_cast<bool>(__builtin_cpu_supports("fma"));
#else
  return true;
#endif
}

const std::vector<Isa>& known_isas() {
#if defined(__x86_64__)
  using Flags = std::vector<std::string>;
  static const bool avx2 = __builtin_cpu_supports("avx2") && cpu_has_fma();
  static const bool avx512 =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  static const std::vector<Isa> isas{
      {"scalar", 0, 16, cpu_has_fma() ? Flags{"-mfma"} : Flags{}, true},
      {"avx2", 32, 16, {"-mavx2", "-mfma"}, avx2},
      {"avx512",
       64,
       32,
       {"-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma",
        "-mprefer-vector-width=512"},
       avx512,
       !__builtin_cpu_is("intel")}};
#elif defined(__aarch64__)
  static const std::vector<Isa> isas{{"scalar", 0, 32, {}, true}, {"neon", 16, 32, {}, true}};
#else
  static const std::vector<Isa> isas{{"scalar", 0, 16, {}, true}};
#endif
  return isas;
}

std::vector<Isa> variants_of(const Isa& isa) {
  std::vector<Isa> variants{isa};
#if defined(__x86_64__)
  if (Isa other = isa; isa.vector_bytes == 0) {
    if (std::erase(other.flags, "-mfma") == 0) {
      other.flags.emplace_back("-mfma");
    }
    variants.push_back(std::move(other));
  }
#endif
  return variants;
}

const Isa& choose_isa(const std::string& name, bool to_run) {
  const std::vector<Isa>& isas = known_isas();
  std::vector<std::string> usable;
  for (const Isa& isa : isas) {
    if (isa.runs_here || !to_run) {
      usable.push_back(isa.name);
    }
  }
  if (name.empty()) {
    return *std::find_if(isas.rbegin(), isas.rend(), [](const Isa& isa) { return isa.runs_here; });
  }
  if (std::ranges::find(usable, name) == usable.end()) {
    throw InputError("the instruction set " + quote(name) +
                     " is not one that this CPU has: " + join(usable));
  }
  return *std::ranges::find(isas, name, &Isa::name);
}

}  // namespace chaosweep
