// A command of the program. Only dispatch.cpp knows the library that parses the arguments.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace chaosweep {
class ProcessGroup;
}

namespace chaosweep::cli {

enum ExitStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, incomplete = 3 };

struct Argument {
  std::string names;  ///< "JOB" for a positional one, or such as "-o,--output".
  std::string value_name;
  std::string help;
  std::variant<std::string*, std::vector<std::string>*, bool*, std::int64_t*, double*> target;
  bool required = false;
  std::vector<std::string> choices = {};  ///< What a shell offers for its value, in place of files.
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::function<int()> run;
  std::string footer = {};
  std::vector<std::string>* after_dashes = nullptr;  ///< Takes all that follows `--`, unread.
};

/// Runs the command that the program's arguments name. Errors are thrown.
int dispatch(const std::string& program, const std::vector<Command>& commands,
             std::vector<std::string> words);

/// Prints the error that `action` throws, if any, and returns the exit status.
int report_errors(const std::function<int()>& action);

/// `threads` is the default for --threads; 0 for all that this process may use.
Command run_command(ProcessGroup& group, int threads = 0);
Command submit_command();
Command check_command();
Command info_command();
Command merge_command();
Command verify_command();
Command replay_command();
Command compare_command();
Command models_command();
Command examples_command();
Command schema_command();
Command explore_command();
/// It completes these commands and itself.
Command completion_command(std::vector<Command> commands);

/// `plot` is a Python program, which reads its own arguments.
int plot(const std::vector<std::string>& arguments);

}  // namespace chaosweep::cli
