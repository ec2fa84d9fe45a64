// Expressions flattened for evaluation on the host, in any number type that has `compute`.
#pragma once

#include <vector>

#include "expression/graph.hpp"

namespace chaosweep {

/// The leaves' values. An array that the formula does not use may be null.
template <class T>
struct Inputs {
  const T* parameters = nullptr;
  const T* states = nullptr;
  T time = T(0);
  const T* turns = nullptr;  ///< By the angle's place among the angles.
  const T* discrete = nullptr;
  const T* unknowns = nullptr;
};

class Formula {
 public:
  Formula() = default;
  explicit Formula(std::span<const Expr> outputs);
  explicit Formula(Expr output) : Formula(std::span(&output, 1)) {}

  std::size_t size() const { return outputs_.size(); }

  /// `out` may be one of the input arrays.
  template <class T>
  void evaluate(const Inputs<T>& inputs, T* out) const {
    thread_local std::vector<T> scratch;
    if (scratch.size() < steps_.size()) {
      scratch.resize(steps_.size());
    }
    T* values = scratch.data();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      // clang-format off
      switch (step.op) {
        case Op::number: values[i] = T(step.value); break;
        case Op::parameter: values[i] = inputs.parameters[step.a]; break;
        case Op::state: values[i] = inputs.states[step.a]; break;
        case Op::turns: values[i] = inputs.turns[step.a]; break;
        case Op::discrete: values[i] = inputs.discrete[step.a]; break;
        case Op::unknown: values[i] = inputs.unknowns[step.a]; break;
        case Op::time: values[i] = inputs.time; break;
        case Op::add: values[i] = values[step.a] + values[step.b]; break;
        case Op::subtract: values[i] = values[step.a] - values[step.b]; break;
        case Op::multiply: values[i] = values[step.a] * values[step.b]; break;
        default: values[i] = compute(step.op, values[step.a], values[step.b], values[step.c]);
      }
      // clang-format on
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      out[i] = values[outputs_[i]];
    }
  }

  template <class T>
  std::vector<T> operator()(const Inputs<T>& inputs) const {
    std::vector<T> out(size());
    evaluate(inputs, out.data());
    return out;
  }

  /// For a formula with one output.
  double value(const Inputs<double>& inputs) const {
    double out = 0;
    evaluate(inputs, &out);
    return out;
  }

 private:
  struct Step {
    Op op;
    int a;
    int b;
    int c;
    double value;
  };

  std::vector<Step> steps_;
  std::vector<int> outputs_;
};

}  // namespace chaosweep
