#include <filesystem>

#include "chaosweep/error.hpp"
#include "cli/command.hpp"
#include "flow/process.hpp"

namespace chaosweep::cli {
namespace {

namespace fs = std::filesystem;

/// Unlike -m, this does not search the current folder for modules.
constexpr const char* launcher = R"(
import runpy, sys
sys.path[0] = sys.argv.pop(1)
try:
    runpy.run_module("chaosweep.figures", run_name="__main__")
except ModuleNotFoundError as error:
    sys.exit(f"chaosweep: error: figures need the Python package {error.name}, which {sys.executable} "
             "lacks; run scripts/build, or name another Python in CHAOSWEEP_PYTHON")
)";

/// The first of these places, relative to the program's folder, that exists.
fs::path beside_program(std::initializer_list<const char*> places) {
  std::error_code ignored;
  const fs::path folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const char* place : places) {
    if (fs::exists(folder / place, ignored)) {
      return (folder / place).lexically_normal();
    }
  }
  return {};
}

}  // namespace

int plot(const std::vector<std::string>& arguments) {
  std::string python = environment_value("CHAOSWEEP_PYTHON");
  if (python.empty()) {
    python = beside_program({"../../venv/bin/python", "python3"});
  }
  std::vector<std::string> command{python.empty() ? "python3" : python, "-c", launcher,
                                   beside_program({"../share/chaosweep/python", "."})};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::optional<Finished> finished = run_program(command, false);
  if (!finished) {
    throw RunError("figures need Python with xarray and matplotlib, and " + command[0] +
                   " cannot be started; run scripts/build, or name one in CHAOSWEEP_PYTHON");
  }
  return finished->status <= incomplete ? finished->status : failed;
}

}  // namespace chaosweep::cli
