#include "explorer/knobs.hpp"

#include <algorithm>
#include <numeric>

#include "explorer/request.hpp"
#include "expression/derivative.hpp"
#include "model/points.hpp"

namespace chaosweep::explorer {
namespace {

/// The definition's text, if it names anything of the model.
std::string formula_of(const Scope& scope, const Value& definition) {
  const auto* text = definition.as<std::string>();
  const auto is_name = [&](const Token& token) { return scope.has(token.text); };
  return text != nullptr && std::ranges::any_of(scope.tokens({*text, definition.where}), is_name)
             ? *text
             : "";
}

}  // namespace

Knobs::Knobs(const Value& document) {
  Value filled = document;
  problem = std::make_unique<Problem>(filled, std::vector<Entry>(), Points(filled, {}));
  Model& plain = problem->model;
  check_size(plain);
  const Value* parameters = filled.find("parameters");
  const Value::Table definitions = parameters != nullptr ? parameters->entries() : Value::Table();
  for (const auto& [name, definition] : definitions) {
    if (!plain.scope.used(name)) {
      unused.push_back(name);
    }
  }
  for (const auto& [name, definition] : definitions) {
    if (std::ranges::count(unused, name) > 0) {
      continue;
    }
    if (const Expr value = plain.scope.look_up(name, {name, {}}); value.is_constant()) {
      all.push_back(
          {name, false, plain.scope.value_of(value), formula_of(plain.scope, definition)});
    }
  }
  for (std::size_t i = 0; i < plain.states.size(); ++i) {
    const std::string& name = plain.states[i];
    all.push_back({name, true, plain.scope.value_of(plain.initial[i]),
                   formula_of(plain.scope, *filled.find("initial")->find(name))});
  }

  // A name that is swept is a leaf, and those come first among the parameters.
  std::vector<Entry> leaves;
  for (const Knob& knob : all) {
    if (knob.formula.empty()) {
      leaves.push_back({knob.name, {}});
      values.push_back(knob.value);
    }
  }
  Value copy = document;
  model = std::make_unique<Model>(copy, leaves);
  const std::vector<double>& others = model->scope.values();
  values.insert(values.end(), others.begin() + std::ssize(leaves), others.end());
}

Expr Knobs::meaning(const Knob& knob) {
  const Expr named = model->scope.look_up(knob.name, {knob.name, {}});
  return model->at_start(named);
}

double Knobs::value_of(Expr expression) const {
  const std::vector<double> no_turns(model->angles.size());
  return Formula(model->at_start(expression))(
      Inputs<double>{.parameters = values.data(), .turns = no_turns.data()})[0];
}

bool Knobs::affects(const Knob& knob, std::span<const Expr> expressions) {
  return std::ranges::count(walk(expressions), meaning(knob)) > 0;
}

/// Kaczmarz's method: Newton's step for each constraint in turn.
void satisfy_constraints(const Model& model, const double* parameters, double time,
                         std::vector<double>& state) {
  constexpr int rounds = 50;
  std::vector<Formula> formulas;
  for (const Expr constraint : model.constraints) {
    std::vector<Expr> outputs;
    for (int i = 0; i < std::ssize(state); ++i) {
      // A constraint on velocities is met by the velocities alone.
      const bool moves = model.rates[i].op() != Op::state ||
                         std::ranges::none_of(walk({&constraint, 1}),
                                              [&](Expr node) { return node == model.rates[i]; });
      outputs.push_back(moves ? derivative(constraint, constraint.graph().leaf(Op::state, i))
                              : constraint.graph().number(0));
    }
    outputs.push_back(constraint);
    formulas.emplace_back(outputs);
  }
  for (int round = 0; round < rounds; ++round) {
    for (const Formula& formula : formulas) {
      const std::vector<double> out = formula(Inputs<double>{parameters, state.data(), time});
      const double slope = std::inner_product(out.begin(), out.end() - 1, out.begin(), 0.0);
      for (std::size_t i = 0; slope > 0 && i < state.size(); ++i) {
        state[i] -= out.back() * out[i] / slope;
      }
    }
  }
}

}  // namespace chaosweep::explorer
