// [escape]: when, and by which condition, an orbit first leaves a region.
#include "analysis/first_exit.hpp"
#include "analysis/kinds.hpp"

namespace chaosweep {
namespace {

constexpr auto escape_keys = std::to_array<Key>({
    {"when", R"(conditions, such as ["theta > pi", "theta < -pi"])"},
    {"duration", "the longest to wait"},
});

class Escape final : public FirstExit {
 public:
  explicit Escape(const AnalysisInput& input) : FirstExit(input) {
    Model& model = input.problem.model;
    const Value when = input.table.require("when");
    std::vector<Comparison> conditions;
    std::vector<std::string> texts;
    for (const Value& text : list_of(when)) {
      const Comparison written = model.scope.comparison(text, input.table.name("when"));
      if (written.relation == "=" || !written.margin().varies()) {
        refuse(text.where, "each of `when` must compare a state or the time by <, >, <= or >=");
      }
      conditions.push_back(
          {model.continuous(written.left), written.relation, model.continuous(written.right)});
      texts.push_back(text_of(text, input.table.name("when")));
    }
    if (conditions.empty()) {
      refuse(when.where, "`when` is empty; it needs a condition such as \"x > 1\"");
    }
    watch(System(problem), std::move(conditions));
    variables = {
        make_variable("escape_time", Type::real, "escape time", model.unit_of("t")).as(Role::time),
        make_variable("exit", Type::integer, "index of the condition met, or -1")
            .as(Role::label)
            .titled("exit")
            .categories(texts)
            .shaded_by("escape_time")
            .secondary()};
  }
};

/// Until an angle goes over the top or, in a model without angles, the first state grows large.
Value::Table quick_escape(const Problem& problem) {
  const Model& model = problem.model;
  Value::Array when;
  for (int state = 0; state < std::ssize(model.states); ++state) {
    if (model.angle_index(state) >= 0) {
      when.push_back({model.states[state] + " > pi"});
      when.push_back({model.states[state] + " < -pi"});
    }
  }
  if (when.empty()) {
    when.push_back({"abs(" + model.states[0] + ") > 10"});
  }
  return {{"when", {when}}, {"duration", about_cycles(problem, 40)}};
}

}  // namespace

AnalysisKind escape_kind() {
  return {"escape",
          "the time at which a condition first holds",
          escape_keys,
          read_analysis<Escape>,
          {.title = "Escape time",
           .axes = MapAxes::initial_conditions,
           .quick_settings = quick_escape}};
}

}  // namespace chaosweep
