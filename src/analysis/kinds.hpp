// The analyses that a job can ask for. Each is defined in a file of its own.
#pragma once

#include "analysis/analysis.hpp"

namespace chaosweep {

AnalysisKind bifurcation_kind();
AnalysisKind basins_kind();
AnalysisKind divergence_kind();
AnalysisKind escape_kind();
AnalysisKind lyapunov_kind();
AnalysisKind trajectory_kind();
AnalysisKind oscillation_kind();

const std::vector<AnalysisKind>& analysis_kinds();

/// Adds an analysis to those built in. Call it before any job is read.
void register_analysis(const AnalysisKind& kind);

}  // namespace chaosweep
