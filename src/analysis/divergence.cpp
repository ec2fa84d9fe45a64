// [divergence]: when an orbit and its twin have parted.
#include "analysis/first_exit.hpp"
#include "analysis/kinds.hpp"
#include "analysis/offsets.hpp"
#include "model/twins.hpp"

namespace chaosweep {
namespace {

constexpr auto divergence_keys = std::to_array<Key>({
    {"offset", "the twin's start minus the orbit's, such as { phi = 1e-5 }"},
    {"measure", "the states that the distance is taken over"},
    {"threshold", "the distance at which the twins have parted"},
    {"duration", "the longest to wait"},
});

class Divergence final : public FirstExit {
 public:
  explicit Divergence(const AnalysisInput& input) : FirstExit(input) {
    Reader& table = input.table;
    const Model& model = problem.model;
    const Offsets offsets =
        read_offsets(input.problem, table.get("offset", {1e-5}), table.name("offset"));
    Value::Array displaced;
    for (std::size_t i = 0; i < model.states.size(); ++i) {
      if (!offsets.by_state[i].is(0)) {
        displaced.push_back({model.states[i], table.where()});
      }
    }
    const Value measure = table.get("measure", {displaced});
    const Expr threshold =
        input.problem.positive(table.get("threshold", whole_value(1)), table.name("threshold"))
            .expression;

    System twins = with_twin(System(problem), offsets.by_state);
    Expr squared = twins.graph().number(0);
    for (const Value& name : list_of(measure)) {
      const int state = model.state_index(text_of(name, table.name("measure")), name.where,
                                          table.name("measure"));
      squared = squared + call(Op::square, twin_gap(twins, state) / threshold);
    }
    if (squared.is(0)) {
      refuse(measure.where, "`measure` is empty; it needs at least one state");
    }
    const Comparison parted{squared, ">=", twins.graph().number(1)};
    watch(std::move(twins), {parted});
    has_twin = true;
    offset = offsets.size;
    variables = {make_variable("divergence_time", Type::real, "divergence time", model.unit_of("t"))
                     .as(Role::time)};
  }
};

Value::Table quick_divergence(const Problem& problem) {
  return {{"duration", about_cycles(problem, 60)}};
}

}  // namespace

AnalysisKind divergence_kind() {
  return {"divergence",
          "the time at which two nearby orbits part",
          divergence_keys,
          read_analysis<Divergence>,
          {.title = "Divergence time",
           .axes = MapAxes::initial_conditions,
           .quick_settings = quick_divergence}};
}

}  // namespace chaosweep
