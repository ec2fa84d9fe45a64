#include "analysis/kinds.hpp"

#include <algorithm>
#include <cassert>

namespace chaosweep {
namespace {

std::vector<AnalysisKind>& registered_kinds() {
  static std::vector<AnalysisKind> kinds{bifurcation_kind(), basins_kind(),   divergence_kind(),
                                         escape_kind(),      lyapunov_kind(), trajectory_kind(),
                                         oscillation_kind()};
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
