#include "analysis/kinds.hpp"

#include <algorithm>
#include <cassert>

namespace chaosweep {

/// The built-in analyses, in the order of the help. The source file of each defines NAME_kind().
#define CHAOSWEEP_ANALYSES(ROW) \
  ROW(bifurcation)              \
  ROW(basins)                   \
  ROW(divergence)               \
  ROW(escape)                   \
  ROW(lyapunov)                 \
  ROW(trajectory)               \
  ROW(oscillation)              \
  ROW(statistics)               \
  ROW(spectrum)                 \
  ROW(ftle)                     \
  ROW(sali)                     \
  ROW(floquet)                  \
  ROW(continuation)

#define CHAOSWEEP_DECLARE(name) AnalysisKind name##_kind();
CHAOSWEEP_ANALYSES(CHAOSWEEP_DECLARE)

namespace {

std::vector<AnalysisKind>& registered_kinds() {
#define CHAOSWEEP_CALL(name) name##_kind(),
  static std::vector<AnalysisKind> kinds{CHAOSWEEP_ANALYSES(CHAOSWEEP_CALL)};
  return kinds;
}

}  // namespace

const std::vector<AnalysisKind>& analysis_kinds() {
  return registered_kinds();
}

void register_analysis(const AnalysisKind& kind) {
  assert(std::ranges::count(analysis_kinds(), kind.name, &AnalysisKind::name) == 0);
  registered_kinds().push_back(kind);
}

Value about_cycles(const Problem& problem, int cycles) {
  // A mechanical model in seconds swings faster than a dimensionless one.
  const double time_per_cycle = problem.model.unit_of("t") == "s" ? 0.5 : 2;
  return problem.driven() ? text_value(std::to_string(cycles) + " periods")
                          : Value{cycles * time_per_cycle};
}

}  // namespace chaosweep
