// Other programs, started with an argument list and never through a shell.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace chaosweep {

struct Finished {
  int status;          ///< 128 plus the signal's number if one ended it.
  std::string output;  ///< Standard output and standard error, if captured.
};

/// Runs a program to its end. Empty if it cannot be started. `environment` holds NAME=VALUE
/// entries that override ours, and prefixes of names to leave out. Once `stop` is set, a captured
/// program and its children are killed.
std::optional<Finished> run_program(const std::vector<std::string>& arguments, bool capture,
                                    const std::vector<std::string>& environment = {},
                                    const std::atomic<bool>* stop = nullptr);

/// Resolves a path relative to the program's folder; "" if it does not exist.
std::string beside_program(const char* place);

/// An environment variable's value, or "".
std::string environment_value(const char* name);

}  // namespace chaosweep
