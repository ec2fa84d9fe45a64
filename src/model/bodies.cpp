#include "model/bodies.hpp"

#include <algorithm>

#include "input/reader.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

constexpr auto keys_of_a_body = std::to_array<Key>({
    {"name", "what other bodies call it"},
    {"position", "two or three expressions"},
    {"attached_to",
     "an earlier body's name or number from 0, a point, or \"pivot\" for the origin"},
    {"shape", R"("bob" or "rigid")"},
    {"spring_to", "an earlier body"},
});

int find_body(const Value& value, const std::vector<Body>& earlier, const std::string& name) {
  if (value.as<std::string>() == nullptr && !earlier.empty()) {
    return static_cast<int>(count_of(value, name, 0, std::ssize(earlier) - 1));
  }
  std::vector<std::string> names;
  std::ranges::transform(earlier, std::back_inserter(names), &Body::name);
  const auto found = std::ranges::find(names, text_of(value, name));
  if (found == names.end()) {
    refuse(value.where, name + " names no earlier body: " + quote(*value.as<std::string>()) +
                            suggestion(*value.as<std::string>(), names));
  }
  return static_cast<int>(found - names.begin());
}

}  // namespace

std::span<const Key> body_keys() {
  return keys_of_a_body;
}

std::vector<Body> read_bodies(const Value* tables, Scope& scope,
                              const std::function<Expr(const Value&)>& coordinate) {
  std::vector<Body> bodies;
  if (tables != nullptr && tables->as<Value::Array>() == nullptr) {
    refuse(tables->where, "write [[bodies]], with double brackets, above each body");
  }
  std::size_t dimensions = 0;
  const auto point = [&](const Value& value) {
    const Value::Array items = list_of(value);
    if (items.size() < 2 || items.size() > 3 || (dimensions != 0 && items.size() != dimensions)) {
      refuse(value.where,
             "a point in [[bodies]] has two or three coordinates, and all have the same number");
    }
    dimensions = items.size();
    std::vector<Expr> result;
    std::ranges::transform(items, std::back_inserter(result), coordinate);
    return result;
  };
  const auto add = [&](Value table, const Indices& indices, int element) {
    Reader reader(table, "[[bodies]]", body_keys());
    const bool table_has_name = reader.find("name") != nullptr;
    Body body;
    body.name =
        text_of(reader.get("name", text_value(std::to_string(bodies.size()))), reader.name("name"));
    body.name = table_has_name ? Family{body.name, indices}.element_name(element) : body.name;
    body.position = point(reader.require("position"));
    body.shape = reader.choice("shape", {"bob", "rigid"}) == 0 ? "bob" : "rigid";
    const Value anchor = reader.get("attached_to", text_value("pivot"));
    const auto* word = anchor.as<std::string>();
    const bool named =
        word != nullptr && std::ranges::find(bodies, *word, &Body::name) != bodies.end();
    if (word != nullptr && !named && (*word == "pivot" || *word == "origin")) {
      body.anchor.assign(dimensions, body.position[0].graph().number(0));
    } else if (anchor.as<Value::Array>() != nullptr) {
      body.anchor = point(anchor);
    } else {
      body.anchor = bodies[find_body(anchor, bodies, reader.name("attached_to"))].position;
    }
    if (const Value* other = reader.find("spring_to")) {
      body.spring_to = find_body(*other, bodies, reader.name("spring_to"));
    }
    bodies.push_back(std::move(body));
  };
  for (const Value& table : tables == nullptr ? Value::Array() : list_of(*tables)) {
    const Value* position = table.as<Value::Table>() != nullptr ? table.find("position") : nullptr;
    const Indices indices = position != nullptr ? scope.free_indices_of(*position) : Indices();
    if (element_count(indices) > max_states) {
      refuse(table.where,
             "there are more than the limit of " + std::to_string(max_states) + " bodies");
    }
    scope.for_each(indices, table.where, [&](int element) { add(table, indices, element); });
  }
  return bodies;
}

}  // namespace chaosweep
