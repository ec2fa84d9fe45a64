#include "chaosweep/error.hpp"
#include "cli/command.hpp"

namespace chaosweep::cli {

Command explore_command() {
  return {"explore", "Serve the interactive explorer", {}, []() -> int {
            throw RunError("this build has no explorer");
          }};
}

}  // namespace chaosweep::cli
