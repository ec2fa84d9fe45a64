// Reads and validates a job, and sets up its problem, its analyses and the layout of its result.
#pragma once

#include <filesystem>

#include "analysis/analysis.hpp"
#include "analysis/option_reader.hpp"
#include "analysis/theory.hpp"
#include "job/layout.hpp"

namespace chaosweep {

struct CheckedJob {
  /// Checks everything that can be checked without running. Files are relative to `folder`.
  CheckedJob(Value document, const std::filesystem::path& folder, const Stores& stores = {});

  /// The whole job as TOML, with its model and all defaults written out. It is the job's identity.
  std::string text;
  std::unique_ptr<Problem> problem;
  std::vector<NamedAnalysis> analyses;
  std::unique_ptr<Theory> theory;
  Settings settings;
  Layout layout;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;  ///< Those that it names: models, arrays and points.
};

/// Reads a job file, and applies `--set KEY=VALUE` settings to it.
CheckedJob load_job(const std::filesystem::path& path,
                    const std::vector<std::string>& settings = {});

/// `source` is what messages call the text.
CheckedJob parse_job(std::string_view text, const std::string& source, const Stores& stores = {});

}  // namespace chaosweep
