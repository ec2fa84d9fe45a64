// The numbers of a model that a slider, an axis or a drag can set.
#pragma once

#include "model/problem.hpp"

namespace chaosweep::explorer {

struct Knob {
  std::string name;
  bool is_state;  ///< It is set in [initial]; else in [parameters].
  double value;
  std::string formula;  ///< What it follows, if it depends on other names.
};

/// A model in which every knob without a formula is a leaf of the graph, even one that is 0.
class Knobs {
 public:
  /// `document` holds the tables of a model that has its own equations. It is refused as a job
  /// would be that sweeps these names, which is not for a start that only they make invalid.
  explicit Knobs(const Value& document, const std::vector<std::string>& swept = {});

  /// The knob's leaf, or the expression of leaves that it follows.
  Expr meaning(const Knob& knob);
  Expr at_start(Expr expression) const;
  double value_of(Expr expression) const;
  bool affects(const Knob& knob, std::span<const Expr> expressions);

  std::vector<Knob> all;
  std::vector<std::string> unused;   ///< Parameters that the model does not need.
  std::vector<double> values;        ///< Of the leaves.
  std::unique_ptr<Problem> problem;  ///< As a job would have it.
  std::unique_ptr<Model> model;

 private:
  void list_knobs(Value document);
};

/// Moves a state onto the model's constraints, by the shortest way.
void satisfy_constraints(const Model& model, const double* parameters, double time,
                         std::vector<double>& state);

}  // namespace chaosweep::explorer
