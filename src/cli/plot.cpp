#include "backends/native/process.hpp"
#include "chaosweep/error.hpp"
#include "cli/command.hpp"

namespace chaosweep::cli {
namespace {

/// Runs chaosweep.figures. Unlike `python -m`, it does not search the current folder for modules.
/// Its first argument is the package's folder, or "" if that is already on Python's path.
constexpr const char* launcher = R"(
import runpy, sys
if sys.version_info < (3, 10):
    sys.exit("chaosweep: error: figures need Python 3.10 or later, and " + sys.executable +
             " is older; name another in CHAOSWEEP_PYTHON")
folder = sys.argv.pop(1)
sys.path[:] = [place for place in [folder] + sys.path if place]
try:
    runpy.run_module("chaosweep.figures", run_name="__main__")
except ModuleNotFoundError as error:
    sys.exit("chaosweep: error: figures need the Python package " + error.name + ", which " +
             sys.executable + " lacks; give it xarray, h5netcdf, h5py and matplotlib (in a "
             "checkout, run scripts/build), or name another Python in CHAOSWEEP_PYTHON")
)";

std::vector<std::string> plot_command() {
  std::string python = environment_value("CHAOSWEEP_PYTHON");
  if (python.empty()) {
    // Only pip installs this script, and its first line names the right Python.
    if (const std::string script = beside_program("chaosweep-plot"); !script.empty()) {
      return {script};
    }
    const bool in_checkout = !beside_program("../CMakeCache.txt").empty();
    python = beside_program(in_checkout ? "../../venv/bin/python" : "python3");
  }
  return {python.empty() ? "python3" : python, "-c", launcher,
          beside_program("../share/chaosweep/python")};
}

}  // namespace

int plot(const std::vector<std::string>& arguments) {
  std::vector<std::string> command = plot_command();
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::optional<Finished> finished = run_program(command, false);
  if (!finished) {
    throw RunError("figures need Python with xarray and matplotlib, and " + command[0] +
                   " cannot be started; name another in CHAOSWEEP_PYTHON");
  }
  return finished->status <= incomplete ? finished->status : failed;
}

}  // namespace chaosweep::cli
