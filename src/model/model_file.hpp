// Model files, the built-in ones among them, and how a job overrides one.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "input/embedded.hpp"
#include "input/value.hpp"

namespace chaosweep {

std::span<const EmbeddedFile> builtin_models();

/// The text of a built-in, or a refusal with the nearest name.
std::string_view builtin_model(const std::string& name, const Where& where);

/// x_dot for the key x', x_prev for x[n-1], and subscripts without spaces.
std::string state_spelling(const std::string& key);

/// The values in a document that are { file = ... }.
std::vector<Value*> array_files(Value& document);

/// The path of a file that a job names, which must exist. `what` is what messages call it.
std::filesystem::path named_file(const Value& name, const std::filesystem::path& folder,
                                 const std::string& what);

/// The tables that a model file may have.
const std::vector<std::string>& model_tables();

/// Replaces `name` or `file` in the job's [model] by that model, under the job's own tables.
/// Returns the parameters that the job adds to it.
/// The files that it reads are added to `files`.
std::vector<std::string> include_model(Value& job, const std::filesystem::path& folder,
                                       std::vector<std::filesystem::path>* files = nullptr);

}  // namespace chaosweep
