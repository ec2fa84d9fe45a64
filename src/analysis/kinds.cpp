#include "analysis/kinds.hpp"

namespace chaosweep {

const std::vector<AnalysisKind>& analysis_kinds() {
  static const std::vector<AnalysisKind> kinds{
      bifurcation_kind(), basins_kind(),     divergence_kind(), escape_kind(),
      lyapunov_kind(),    trajectory_kind(), oscillation_kind()};
  return kinds;
}

}  // namespace chaosweep
