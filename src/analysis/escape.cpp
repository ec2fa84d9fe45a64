// [escape]: when, and by which condition, an orbit first leaves a region.
#include "analysis/first_exit.hpp"
#include "analysis/kinds.hpp"

namespace chaosweep {
namespace {

constexpr auto escape_keys = std::to_array<Key>({
    {"when", R"(conditions, such as ["theta > pi", "theta < -pi"])"},
    {"duration", "the longest to wait; negative to run backwards"},
});

class Escape final : public FirstExit {
 public:
  struct Options {
    static Options read(OptionReader& table) {
      Options options{table.signed_duration(1000, Span::window)};
      const Value when = table.require("when");
      for (const Value& text : list_of(when)) {
        const Comparison& condition =
            options.conditions.emplace_back(table.comparison("when", text));
        if (condition.relation == "=" || !condition.margin().varies()) {
          refuse(text.where, "each of `when` must compare a state or the time by <, >, <= or >=");
        }
        options.texts.push_back(text_of(text, table.name("when")));
      }
      if (options.conditions.empty()) {
        refuse(when.where, "`when` is empty; it needs a condition such as \"x > 1\"");
      }
      return options;
    }

    SweptDuration duration;
    std::vector<Comparison> conditions = {};
    std::vector<std::string> texts = {};
  };

  Escape(const Problem& problem, const Options& options)
      : FirstExit(problem, {System(problem)}, options.conditions, options.duration) {
    time_ = declare<double>(
        make_variable("escape_time", Type::real, "escape time", problem.model.unit_of("t"))
            .as(Role::time));
    exit_ = declare<std::int32_t>(
        make_variable("exit", Type::integer, "index of the condition met; -1 none, -2 unbounded")
            .as(Role::label)
            .titled("exit")
            .categories(options.texts)
            .shaded_by("escape_time")
            .secondary());
  }

  Finding finding(const Tile& tile, std::size_t row) const override {
    return tile.at(exit_, row) == unbounded_exit ? Finding::answer : Finding::as_status;
  }

  /// When an orbit is seen to be unbounded depends on the method.
  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    return a.at(exit_, row) == b.at(exit_, row) &&
           (a.at(exit_, row) == unbounded_exit || near(a.at(time_, row), b.at(time_, row)));
  }

 private:
  void store(Exit exit, Tile& tile, std::size_t row) const override {
    tile.at(time_, row) = exit.time;
    tile.at(exit_, row) = exit.condition;
  }

  Output<double> time_;
  Output<std::int32_t> exit_;
};

/// Until an angle goes over the top or, in a model without angles, the first state grows large.
Value::Table quick_escape(const Problem& problem) {
  const Model& model = problem.model;
  Value::Array when;
  for (int state = 0; state < std::ssize(model.states); ++state) {
    if (model.angle_index(state) >= 0 && when.size() < 8) {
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
