#include "cli/examples.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "cli/console.hpp"
#include "input/text.hpp"

namespace chaosweep::cli {
namespace {

/// An example begins with a comment on what it shows.
std::string_view first_sentence(std::string_view job) {
  const std::string_view line = job.substr(0, job.find('\n'));
  const std::size_t stop = line.find(". ");
  return trim(line.substr(1, stop));
}

int examples(const std::string& wanted) {
  std::vector<std::string> names;
  for (const EmbeddedFile& example : example_jobs()) {
    if (wanted.empty()) {
      fmt::print("{:<24}{}\n", example.name, first_sentence(example.text));
    } else if (example.name == std::filesystem::path(wanted).stem()) {
      fmt::print("{}", example.text);
      return done;
    }
    names.emplace_back(example.name);
  }
  if (!wanted.empty()) {
    throw InputError("there is no example " + quote(wanted) + suggestion(wanted, names));
  }
  return done;
}

}  // namespace

Command examples_command() {
  const auto name = std::make_shared<std::string>();
  Argument argument{"NAME", "", "The example to print", name.get()};
  for (const EmbeddedFile& example : example_jobs()) {
    argument.choices.emplace_back(example.name);
  }
  return {
      "examples",
      "List the example jobs, or print one",
      {argument},
      [name] { return examples(*name); },
      "To run one: chaosweep examples basins > basins.toml && chaosweep run basins.toml --plot"};
}

}  // namespace chaosweep::cli
