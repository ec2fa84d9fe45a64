// Reads and validates the fields of the page's requests.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace chaosweep::explorer {

/// The value of a key. Throws an InputError if it is missing.
const Value& required(const Value& request, const std::string& key);
/// The texts listed under a key, which may be absent.
std::vector<std::string> texts_of(const Value& request, const std::string& key);
double number_of(const Value& value);
std::vector<double> numbers_of(const Value& value, std::size_t count);

/// The request's `job`, with its `settings` applied as `--set` would. A job that names a file is
/// refused.
Value document_of(const Value& request);

/// The same for a request that holds only a model. A built-in model is expanded into its tables.
Value model_document_of(const Value& request);

/// Refuses a model that is too large to explore.
void check_size(const Model& model);

}  // namespace chaosweep::explorer
