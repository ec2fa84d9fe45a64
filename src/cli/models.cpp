#include <fmt/format.h>

#include "cli/console.hpp"
#include "input/toml.hpp"
#include "model/model_file.hpp"

namespace chaosweep::cli {
namespace {

int models(const std::string& name) {
  if (!name.empty()) {
    fmt::print("{}", builtin_model(name, {}));
    return done;
  }
  for (const EmbeddedFile& model : builtin_models()) {
    const Value file = parse_toml(model.text, std::string(model.name));
    fmt::print("{:<22}{}\n", model.name,
               text_of(*file.find("model")->find("description"), "`description`"));
  }
  return done;
}

}  // namespace

Command models_command() {
  const auto name = std::make_shared<std::string>();
  Argument argument{"NAME", "", "The model to print", name.get()};
  for (const EmbeddedFile& model : builtin_models()) {
    argument.choices.emplace_back(model.name);
  }
  return {"models", "List the built-in models, or print one as a model file", {argument}, [name] {
            return models(*name);
          }};
}

}  // namespace chaosweep::cli
