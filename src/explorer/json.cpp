#include "explorer/json.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "chaosweep/error.hpp"
#include "input/text.hpp"

namespace chaosweep::explorer {
namespace {

using Json = nlohmann::ordered_json;

constexpr int most_depth = 16;
/// Keys are found by linear search, so parsing takes time quadratic in their number.
constexpr int most_keys = 5000;

Value value_from(const Json& json, const std::string& path) {
  const Where where{path};
  if (json.is_object()) {
    Value::Table table;
    for (const auto& item : json.items()) {
      const std::string inner = (path.empty() ? "" : path + ".") + excerpt(item.key());
      table.push_back({item.key(), value_from(item.value(), inner)});
    }
    return {std::move(table), where};
  }
  if (json.is_array()) {
    return {array(json, [&](const Json& item) { return value_from(item, path); }).data, where};
  }
  if (json.is_string()) {
    return {json.get<std::string>(), {path, 1}};
  }
  if (json.is_boolean()) {
    return {json.get<bool>(), where};
  }
  if (json.is_null()) {
    refuse(where, "null is no value");
  }
  constexpr double exactly_whole = 0x1p53;
  if (json.is_number_integer() && std::abs(json.get<double>()) < exactly_whole) {
    return {json.get<std::int64_t>(), where};
  }
  return {json.get<double>(), where};
}

Json json_from(const Value& value) {
  return std::visit(
      []<class T>(const T& data) {
        if constexpr (std::is_same_v<T, Value::Table>) {
          Json json = Json::object();
          for (const Entry& entry : data) {
            json[entry.key] = json_from(entry.value);
          }
          return json;
        } else if constexpr (std::is_same_v<T, Value::Array>) {
          Json json = Json::array();
          std::ranges::transform(data, std::back_inserter(json), json_from);
          return json;
        } else {
          return Json(data);
        }
      },
      value.data);
}

}  // namespace

Value parse_json(std::string_view text) {
  int keys = 0;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    keys += event == Json::parse_event_t::key || event == Json::parse_event_t::object_start ? 1 : 0;
    if (depth > most_depth || keys > most_keys) {
      throw InputError("the request is past the limit of " + std::to_string(most_keys) +
                       " keys, nested " + std::to_string(most_depth) + " deep");
    }
    return true;
  };
  const Json json = Json::parse(text, watch, false);
  if (!json.is_object()) {
    throw InputError("the request is not a JSON object");
  }
  return value_from(json, "");
}

std::string print_json(const Value& value) {
  return json_from(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace chaosweep::explorer
