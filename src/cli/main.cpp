#include <algorithm>

#include "cli/affinity.hpp"
#include "cli/command.hpp"
#include "sweep/process_group.hpp"

int main(int count, char** arguments) {
  using namespace chaosweep::cli;
  restore_affinity();
  return report_errors([&] {
    const std::vector<std::string> words(arguments + std::min(count, 1), arguments + count);
    const Command drawing{
        "plot", "Draw the figure that suits a result, or animate a trajectory", {}, [&] {
          return plot({words.begin() + 1, words.end()});
        }};
    if (!words.empty() && words[0] == drawing.name) {
      return drawing.run();
    }
    chaosweep::ProcessGroup alone;
    std::vector<Command> commands{run_command(alone), check_command(),   info_command(),
                                  merge_command(),    drawing,           verify_command(),
                                  replay_command(),   compare_command(), models_command(),
                                  examples_command(), submit_command(),  explore_command(),
                                  schema_command()};
    commands.push_back(completion_command(commands));
    return dispatch("chaosweep", commands, words);
  });
}
