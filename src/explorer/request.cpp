#include "explorer/request.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "explorer/limits.hpp"
#include "input/text.hpp"
#include "input/toml.hpp"
#include "model/model_file.hpp"

namespace chaosweep::explorer {

const Value& required(const Value& request, const std::string& key) {
  table_of(request, "this");
  const Value* value = request.find(key);
  if (value == nullptr) {
    refuse(request.where, "the request lacks " + quote(key));
  }
  return *value;
}

std::vector<std::string> texts_of(const Value& request, const std::string& key) {
  const Value* list = request.find(key);
  std::vector<std::string> texts;
  for (const Value& item : list != nullptr ? list_of(*list) : Value::Array()) {
    texts.push_back(text_of(item, quote(key)));
  }
  return texts;
}

double number_of(const Value& value) {
  if (const auto* whole = value.as<std::int64_t>()) {
    return static_cast<double>(*whole);
  }
  if (value.as<double>() == nullptr) {
    refuse(value.where, "expected a number");
  }
  return *value.as<double>();
}

std::vector<double> numbers_of(const Value& value, std::size_t count) {
  std::vector<double> numbers;
  std::ranges::transform(list_of(value), std::back_inserter(numbers), number_of);
  if (numbers.size() != count) {
    refuse(value.where, fmt::format("expected {} numbers", count));
  }
  return numbers;
}

Value document_of(const Value& request) {
  Value document = required(request, "job");
  table_of(document, "the job");
  for (const std::string& setting : texts_of(request, "settings")) {
    apply_setting(document, setting);
  }
  std::vector<Value*> tables = array_files(document);
  tables.insert(tables.end(), {document.find("model"), document.find("points")});
  for (const Value* table : tables) {
    if (table != nullptr && table->as<Value::Table>() != nullptr &&
        table->find("file") != nullptr) {
      refuse(table->where,
             "a job from the page cannot name a file; start the explorer with that job instead");
    }
  }
  return document;
}

Value model_document_of(const Value& request) {
  Value document = document_of(request);
  check_keys(document, "a model", model_tables(), "table");
  include_model(document, {});
  return document;
}

void check_size(const Model& model) {
  if (model.states.size() > most_states) {
    refuse({}, fmt::format("the model has {} states, more than the explorer's limit of {}",
                           model.states.size(), most_states));
  }
}

}  // namespace chaosweep::explorer
