// Compiled once for each instruction set, with that set's flags.
#include "backends/native/library.hpp"

#include <sleef.h>

#if defined(CHAOSWEEP_LIBRARY_AVX512F)
#define CHAOSWEEP_LIBRARY avx512_library
#define CHAOSWEEP_SLEEF(name) Sleef_cinz_##name##d8_u10avx512fnofma
using Vector = __m512d;
#elif defined(CHAOSWEEP_LIBRARY_AVX)
#define CHAOSWEEP_LIBRARY avx_library
#define CHAOSWEEP_SLEEF(name) Sleef_cinz_##name##d4_u10avx
using Vector = __m256d;
#else
#define CHAOSWEEP_LIBRARY scalar_library
#define CHAOSWEEP_SLEEF(name) Sleef_cinz_##name##d1_u10purec
using Vector = double;
#endif

namespace chaosweep {

void CHAOSWEEP_LIBRARY(kernel::LibraryFunction function, const double* a, const double* b,
                       double* out, int count) {
  using enum kernel::LibraryFunction;
  constexpr int width =
      sizeof(Vector) / sizeof(double);  // NOLINT(*-sizeof-expression, *-redundant-expression)
  for (int i = 0; i < count; i += width) {
    Vector x;
    Vector y;
    __builtin_memcpy(&x, a + i, sizeof x);
    __builtin_memcpy(&y, b + i, sizeof y);
    // clang-format off
    switch (function) {
      case tan: x = CHAOSWEEP_SLEEF(tan)(x); break;
      case asin: x = CHAOSWEEP_SLEEF(asin)(x); break;
      case acos: x = CHAOSWEEP_SLEEF(acos)(x); break;
      case atan: x = CHAOSWEEP_SLEEF(atan)(x); break;
      case atan2: x = CHAOSWEEP_SLEEF(atan2)(x, y); break;
      case sinh: x = CHAOSWEEP_SLEEF(sinh)(x); break;
      case cosh: x = CHAOSWEEP_SLEEF(cosh)(x); break;
      case tanh: x = CHAOSWEEP_SLEEF(tanh)(x); break;
      case exp: x = CHAOSWEEP_SLEEF(exp)(x); break;
      case log: x = CHAOSWEEP_SLEEF(log)(x); break;
      case pow: x = CHAOSWEEP_SLEEF(pow)(x, y); break;
    }
    // clang-format on
    __builtin_memcpy(out + i, &x, sizeof x);
  }
}

}  // namespace chaosweep
