// The analyses that a job can ask for.
#pragma once

#include "analysis/option_reader.hpp"

namespace chaosweep {

/// What the explorer sweeps when a map is first chosen. Its menu lists the maps in this order.
enum class MapAxes : std::uint8_t { initial_conditions, parameters, either };

/// An analysis as the explorer offers it: a map of its first variable that has a role and is not
/// secondary.
struct MapOffer {
  std::string_view title = {};  ///< In the menu. Without one, the analysis is not offered.
  MapAxes axes = MapAxes::either;
  bool reads_section = false;  ///< The keys of [section] are offered beside its own.
  /// Optional: values of its keys that give a map in seconds, where the defaults take minutes.
  Value::Table (*quick_settings)(const Problem&) = nullptr;
};

/// A duration of about so many oscillations, for `quick_settings`.
Value about_cycles(const Problem& problem, int cycles);

struct AnalysisKind {
  std::string_view name;  ///< Its table in a job.
  std::string_view help;
  std::span<const Key> keys;
  std::unique_ptr<Analysis> (*read)(OptionReader&);
  MapOffer map = {};
};

/// The usual `AnalysisKind::read`, for a class that is constructed from its `Options`.
template <class T>
std::unique_ptr<Analysis> read_analysis(OptionReader& reader) {
  return std::make_unique<T>(reader.problem(), T::Options::read(reader));
}

const std::vector<AnalysisKind>& analysis_kinds();

/// Adds an analysis to those built in. Call it before any job is read.
void register_analysis(const AnalysisKind& kind);

}  // namespace chaosweep
