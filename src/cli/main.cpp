#include <new>

#include <CLI/CLI.hpp>

#include "chaosweep/error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "input/text.hpp"
#include "storage/result_writer.hpp"

namespace chaosweep::cli {
namespace {

void declare(CLI::App& app, const Argument& argument) {
  std::visit(
      [&]<class T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
          app.add_flag(argument.names, *target, argument.help);
        } else {
          CLI::Option* option = app.add_option(argument.names, *target, argument.help);
          option->type_name(argument.value_name)->required(argument.required);
          // --set takes one value each time, so that the job may follow it.
          option->allow_extra_args(argument.names == "--at");
        }
      },
      argument.target);
}

int dispatch(int count, char** words) {
  if (count > 1 && std::string_view(words[1]) == "plot") {
    return plot({words + 2, words + count});
  }
  const std::vector<Command> commands{run_command(),     check_command(),  info_command(),
                                      merge_command(),   verify_command(), replay_command(),
                                      compare_command(), models_command(), explore_command()};
  CLI::App app(
      "Sweeps dynamical systems over parameters and starts, on all cores and vector lanes.",
      "chaosweep");
  app.set_version_flag("--version", std::string("chaosweep ") + program_version());
  app.footer(
      "Exit status: 0 done; 1 the run failed, or verify disagrees; 2 bad job or usage;\n"
      "3 stopped or incomplete, and the same command goes on from there.");
  app.require_subcommand(1);
  std::vector<std::string> names{"plot"};
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.help)->footer(command.footer);
    for (const Argument& argument : command.arguments) {
      declare(*parser, argument);
    }
    names.push_back(command.name);
  }
  app.add_subcommand("plot", "Draw the figure that suits a result, or animate a trajectory");
  if (count == 1) {
    std::cerr << app.help();
    return bad_input;
  }
  if (words[1][0] != '-' && std::ranges::count(names, words[1]) == 0) {
    throw InputError("unknown command " + quote(words[1]) + suggestion(words[1], names));
  }
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(excerpt(error.what()) + "; --help lists the arguments");
  }
  return std::ranges::find(commands, app.get_subcommands()[0]->get_name(), &Command::name)->run();
}

}  // namespace
}  // namespace chaosweep::cli

int main(int count, char** words) {
  using namespace chaosweep;
  try {
    return cli::dispatch(count, words);
  } catch (const InputError& error) {
    cli::say(std::string("error: ") + error.what());
    return cli::bad_input;
  } catch (const Cancelled&) {
    cli::say("stopped");
    return cli::incomplete;
  } catch (const std::bad_alloc&) {
    cli::say("error: out of memory");
    return cli::failed;
  } catch (const std::exception& error) {
    cli::say(std::string("error: ") + error.what());
    return cli::failed;
  }
}
