// A command of the program. Only main.cpp knows the library that parses the arguments.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace chaosweep::cli {

enum ExitStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, incomplete = 3 };

struct Argument {
  std::string names;  ///< "JOB" for a positional one, or such as "-o,--output".
  std::string value_name;
  std::string help;
  std::variant<std::string*, std::vector<std::string>*, bool*, std::int64_t*, double*> target;
  bool required = false;
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::function<int()> run;
  std::string footer = {};
};

Command run_command();
Command check_command();
Command info_command();
Command merge_command();
Command verify_command();
Command replay_command();
Command compare_command();
Command models_command();
Command explore_command();

/// `plot` is a Python program, which reads its own arguments.
int plot(const std::vector<std::string>& arguments);

}  // namespace chaosweep::cli
