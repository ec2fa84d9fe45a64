// Other programs, started with an argument list and never through a shell.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace chaosweep {

struct Finished {
  int status;          ///< 128 plus the signal's number if one ended it.
  std::string output;  ///< Standard output and standard error, if captured.
};

/// Runs a program to its end. Empty if it cannot be started. `environment` holds NAME=VALUE
/// entries that override ours.
std::optional<Finished> run_program(const std::vector<std::string>& arguments, bool capture,
                                    const std::vector<std::string>& environment = {});

/// An environment variable's value, or "".
std::string environment_value(const char* name);

}  // namespace chaosweep
