#include "model/model.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "input/text.hpp"
#include "model/equations.hpp"

namespace chaosweep {
namespace {

std::string text_in(const Value& table, const std::string& key) {
  const Value* value = table.find(key);
  return value == nullptr ? "" : *value->as<std::string>();
}

bool is_state_or_time(Expr leaf) {
  return leaf.op() == Op::state || leaf.op() == Op::time;
}

}  // namespace

std::span<const Key> model_keys() {
  static constexpr auto keys = std::to_array<Key>({
      {"name", "a built-in model"},
      {"file", "a model file, relative to the job"},
      {"title", "the model's name in figures"},
      {"description", "one line about it"},
      {"equations", "one a line, such as x'' = -sin(x)"},
      {"angles", "the states that live on a circle"},
      {"period", "the period of the drive"},
      {"drive", "its amplitude; while that is 0 and not swept, the model is undriven"},
      {"requires", "conditions on the parameters, such as \"L > 0\""},
      {"constraints", "equations that orbits keep to, such as \"x^2 + y^2 = 1\""},
  });
  return keys;
}

Model::Model(Value& job, const std::vector<Entry>& swept) : scope(swept) {
  if (job.find("initial") == nullptr) {
    job.set("initial", {.data = {}, .where = job.where});
  }
  const Reader table(*job.find("model"), "[model]", model_keys());
  for (const char* key : {"title", "description"}) {
    if (table.find(key) != nullptr) {
      text_of(*table.find(key), table.name(key));
    }
  }
  const Value text = table.require("equations");
  const Value* parameters = job.find("parameters");
  const bool has_dt = parameters != nullptr && parameters->as<Value::Table>() != nullptr &&
                      parameters->find("dt") != nullptr;
  const Equations equations(text, !has_dt && scope.swept_index("dt") < 0);
  states = equations.states();
  for (int i = 0; i < std::ssize(states); ++i) {
    wheres.push_back(equations.where(i));
    scope.define_state(states[i], i, wheres[i]);
  }
  define_names(job, swept);
  rates = equations.solve(scope);

  for (const Value& name : table.items("angles")) {
    const int state = state_index(text_of(name, "an angle"), name.where, table.name("angles"));
    if (angle_index(state) < 0) {
      angles.push_back(state);
    }
  }
  std::ranges::sort(angles);
  read_initial(job);
  read_scales(job);
  read_drive(table);
  read_requirements(table);
  read_constraints(table);
  for (const Entry& entry : entries_of(job, "observables")) {
    observables.push_back(
        {entry.key, unwrapped(scope.look_up(entry.key, {entry.key, entry.value.where}))});
  }
  read_theory(job);
  bodies = read_bodies(job.find("bodies"), [&](const Value& value) {
    return unwrapped(scope.expression(value, "a body's coordinate"));
  });
}

void Model::define_names(Value& job, const std::vector<Entry>& swept) {
  for (const Entry& entry : swept) {
    const bool start = entry.key == "t" || std::ranges::find(states, entry.key) != states.end();
    if (Value* defaults = job.find(start ? "initial" : "parameters")) {
      table_of(*defaults, start ? "[initial]" : "[parameters]");
      defaults->erase(entry.key);
    }
    if (!start) {
      scope.define(entry.key, {.data = {}, .where = entry.value.where}, "parameter");
    }
  }
  for (const Entry& entry : entries_of(job, "parameters")) {
    scope.define(entry.key, entry.value, "parameter");
  }
  for (const Entry& entry : entries_of(job, "observables")) {
    scope.define(entry.key, entry.value, "observable");
  }
  std::vector<std::string> known = scope.names();
  known.emplace_back("t");
  for (const Entry& entry : entries_of(job, "theory")) {
    known.push_back(entry.key);
  }
  for (const auto& [name, kept] : {std::pair{"units", &units_}, std::pair{"labels", &labels_}}) {
    kept->data = entries_of(job, name);
    check_keys(*kept, std::string("[") + name + "]", known, "name");
    for (const Entry& entry : kept->entries()) {
      text_of(entry.value, quote(entry.key) + " in [" + name + "]");
    }
  }
}

/// Initial values may name each other, so each is put in place of its name until none is left.
void Model::read_initial(Value& job) {
  Value& table = *job.find("initial");
  std::vector<std::string> names = states;
  names.emplace_back("t");
  check_keys(table, "[initial]", names, "state");
  Value ordered{.data = {}, .where = table.where};
  std::vector<Expr> values;
  for (const std::string& name : names) {
    if (scope.swept_index(name) >= 0) {
      values.push_back(scope.graph().leaf(Op::parameter, scope.swept_index(name)));
      continue;
    }
    const Value* given = table.find(name);
    const Value& value =
        ordered.set(name, given != nullptr ? *given : Value{std::int64_t{0}, table.where});
    values.push_back(scope.expression(value, "the initial value of " + quote(name)));
  }
  table = std::move(ordered);
  for (std::ptrdiff_t open = std::ssize(values) + 1; open > 0;) {
    values = rewrite(values, [&](Expr original, Expr rebuilt) {
      if (!is_state_or_time(original)) {
        return rebuilt;
      }
      const Expr value = original.op() == Op::time ? values.back() : values[original.index()];
      return value.varies() ? rebuilt : value;
    });
    const std::ptrdiff_t before = std::exchange(open, std::ranges::count_if(values, &Expr::varies));
    if (open == before) {
      const std::string& name = names[std::ranges::find_if(values, &Expr::varies) - values.begin()];
      refuse(table.find(name)->where,
             "circular definition: the initial value of " + quote(name) + " depends on itself");
    }
  }
  start_time = values.back();
  values.pop_back();
  initial = std::move(values);
}

void Model::read_scales(const Value& job) {
  scales.resize(states.size());
  for (const auto& [key, value] : entries_of(job, "scales")) {
    const std::string name = "the scale of " + quote(key);
    const Expr scale = at_start(scope.expression(value, name));
    scales[state_index(key, value.where, "[scales]")] = scale;
    requirements.push_back(
        {{scale, ">", scope.graph().number(0)}, name + " must be above 0", value.where});
    requirements.push_back(
        {{scale, "<", scope.graph().number(1e300)}, name + " must be finite", value.where});
  }
}

void Model::read_drive(const Reader& table) {
  const Value* given = table.find("period");
  if (given == nullptr) {
    return;
  }
  const Expr length = scope.expression(*given, table.name("period"));
  if (length.varies()) {
    refuse(given->where, "`period` must depend on the parameters alone, not on time or the states");
  }
  if (table.find("drive") != nullptr &&
      scope.expression(*table.find("drive"), table.name("drive")).is(0)) {
    return;
  }
  // cos(w t) repeats just as well for a negative w, but a negative number here is a mistake.
  period = length.op() == Op::number ? length : call(Op::abs, length);
}

void Model::read_theory(const Value& job) {
  Vocabulary words = scope.vocabulary();
  words.allows_ellipk = true;
  words.look_up = [&](const std::string& name, const Source& source) {
    const auto earlier = std::ranges::find(theory, name, &NamedExpr::name);
    return earlier != theory.end() && !scope.has(name) ? earlier->value
                                                       : scope.look_up(name, source);
  };
  for (const auto& [key, given] : entries_of(job, "theory")) {
    const std::string name = quote(key) + " in [theory]";
    if (!is_name(key)) {
      refuse(given.where, name + " cannot be a name: use letters, digits and _");
    }
    Value formula = given;
    std::string approximation;
    if (given.as<Value::Table>() != nullptr) {
      static constexpr auto keys = std::to_array<Key>({{"value", ""}, {"approximation", ""}});
      Value copy = given;
      Reader entry(copy, name, keys);
      formula = entry.require("value");
      approximation =
          text_of(entry.get("approximation", text_value("")), entry.name("approximation"));
    }
    const auto* text = formula.as<std::string>();
    const Source source{text != nullptr ? std::string_view(*text) : "", formula.where};
    const Expr value = text != nullptr ? parse_expression(scope.tokens(source), source, words)
                                       : scope.expression(formula, name);
    theory.push_back({key, at_start(value), approximation});
  }
}

int Model::state_index(const std::string& name, const Where& where,
                       const std::string& context) const {
  const auto found = std::ranges::find(states, name);
  if (found == states.end()) {
    refuse(where, "unknown state " + quote(name) + " for " + context + suggestion(name, states));
  }
  return static_cast<int>(found - states.begin());
}

int Model::angle_index(int state) const {
  const auto found = std::ranges::find(angles, state);
  return found == angles.end() ? -1 : static_cast<int>(found - angles.begin());
}

Expr Model::unwrapped(Expr expression) const {
  return rewrite({&expression, 1}, [&](Expr original, Expr rebuilt) {
    const int angle = original.op() == Op::state ? angle_index(original.index()) : -1;
    return angle < 0 ? rebuilt
                     : rebuilt + 2 * std::numbers::pi * scope.graph().leaf(Op::turns, angle);
  })[0];
}

Expr Model::at_start(Expr expression) const {
  return substitute(substitute(expression, Op::state, initial), Op::time, {&start_time, 1});
}

std::string Model::unit_of(const std::string& name) const {
  const auto state = std::ranges::find(states, name);
  const bool angle =
      state != states.end() && angle_index(static_cast<int>(state - states.begin())) >= 0;
  return units_.find(name) == nullptr && angle ? "rad" : text_in(units_, name);
}

std::string Model::label_of(const std::string& name) const {
  return text_in(labels_, name);
}

}  // namespace chaosweep
