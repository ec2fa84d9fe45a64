// A model: a first-order system with its initial condition, and what is measured on it.
#pragma once

#include <optional>

#include "input/reader.hpp"
#include "model/bodies.hpp"
#include "model/scope.hpp"

namespace chaosweep {

std::span<const Key> model_keys();

struct NamedExpr {
  std::string name;
  Expr value;
  std::string approximation = {};  ///< For a closed form: what it assumes, if it is not exact.
};

/// Something that must hold at an orbit's start.
struct Requirement {
  Comparison comparison;
  std::string complaint;
  Where where;
};

class Model {
 public:
  /// Reads the model's tables of a job, and fills in their defaults.
  Model(Value& job, const std::vector<Entry>& swept);

  /// The place of a state, or a refusal with the nearest name.
  int state_index(const std::string& name, const Where& where, const std::string& context) const;
  /// The place of a state among the angles, or -1.
  int angle_index(int state) const;

  /// The expression with each angle unwrapped, so that it includes its whole turns.
  Expr unwrapped(Expr expression) const;
  /// The expression with each state, and the time, at its initial value.
  Expr at_start(Expr expression) const;

  std::string unit_of(const std::string& name) const;
  std::string label_of(const std::string& name) const;

  Scope scope;
  std::vector<std::string> states;
  std::vector<Expr> rates;
  std::vector<Where> wheres;  ///< Of each state's equation.
  std::vector<int> angles;
  std::vector<Expr> initial;  ///< Of the parameters alone, as are the next two.
  Expr start_time;
  Expr period;               ///< Null if the model names none, or its drive is switched off.
  std::vector<Expr> scales;  ///< From [scales]; null for a state that it does not name.
  std::vector<NamedExpr> observables;
  std::vector<NamedExpr> theory;
  std::vector<Requirement> requirements;
  std::vector<Expr> constraints;           ///< Each is 0 on the manifold that orbits keep to.
  std::vector<Value> written_constraints;  ///< The entry that each comes from.
  std::vector<Body> bodies;

 private:
  void define_names(Value& job, const std::vector<Entry>& swept);
  void read_initial(Value& job);
  void read_scales(const Value& job);
  void read_drive(const Reader& table);
  void read_requirements(const Reader& table);
  void read_constraints(const Reader& table);
  void read_theory(const Value& job);

  Value units_;
  Value labels_;
};

}  // namespace chaosweep
