#include "explorer/place.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "explorer/json.hpp"
#include "explorer/knobs.hpp"
#include "explorer/quantities.hpp"
#include "explorer/request.hpp"
#include "expression/derivative.hpp"
#include "model/system.hpp"

namespace chaosweep::explorer {
namespace {

/// Minimises the sum of squares of two residuals, by Levenberg's method. Each step has the least
/// norm, so unknowns that the drag does not need to change keep their values.
void minimise(const std::array<Expr, 2>& residuals, std::span<const Expr> unknowns,
              std::vector<double>& values) {
  constexpr int rounds = 200;
  std::vector<Expr> outputs(residuals.begin(), residuals.end());
  for (const Expr unknown : unknowns) {
    outputs.insert(outputs.end(),
                   {derivative(residuals[0], unknown), derivative(residuals[1], unknown)});
  }
  const Formula formula(outputs);
  // Perturb the guess, since the gradient can vanish at a symmetric pose such as a straight arm.
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    values[unknowns[i].index()] += (i % 2 == 0 ? 1e-6 : -1e-6);
  }
  std::vector<double> now = formula(Inputs<double>{values.data()});
  double damping = 1;
  for (int round = 0; round < rounds; ++round) {
    std::array<double, 3> normal{};  // J J' is symmetric: xx, xy, yy.
    for (std::size_t i = 2; i < now.size(); i += 2) {
      normal = {normal[0] + now[i] * now[i], normal[1] + now[i] * now[i + 1],
                normal[2] + now[i + 1] * now[i + 1]};
    }
    const double shift = damping * (normal[0] + normal[2]);
    const double xx = normal[0] + shift;
    const double yy = normal[2] + shift;
    const double determinant = xx * yy - normal[1] * normal[1];
    const double x = (yy * now[0] - normal[1] * now[1]) / determinant;
    const double y = (xx * now[1] - normal[1] * now[0]) / determinant;
    std::vector<double> tried = values;
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      tried[unknowns[i].index()] -= now[2 * i + 2] * x + now[2 * i + 3] * y;
    }
    std::vector<double> then = formula(Inputs<double>{tried.data()});
    const bool better = std::hypot(then[0], then[1]) < std::hypot(now[0], now[1]);
    damping = std::clamp(damping * (better ? 0.5 : 4), 1e-6, 1e6);
    if (better) {
      values = std::move(tried);
      now = std::move(then);
    }
  }
}

/// The offsets of a body's initial position from a target, along two directions in space.
std::array<Expr, 2> residuals_of(const Knobs& knobs, const Body& body,
                                 const std::array<std::vector<double>, 2>& directions,
                                 std::span<const double> target) {
  std::array<Expr, 2> residuals;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    Expr residual = knobs.model->scope.graph().number(-target[axis]);
    for (std::size_t i = 0; i < body.position.size(); ++i) {
      residual = residual + directions[axis][i] * body.position[i];
    }
    residuals[axis] = knobs.at_start(residual);
  }
  return residuals;
}

/// In 3D a point on the screen matches a near and a far position. So the initial position is first
/// fitted to the body's present x and y, and the drag then stays on that side.
void seek_present_place(Knobs& knobs, const Body& body, const std::vector<double>& state,
                        std::span<const Expr> unknowns) {
  const Model& model = *knobs.model;
  const std::array plan{without_turns(model, body.position[0]),
                        without_turns(model, body.position[1])};
  const std::vector<double> present = Formula(plan)(
      Inputs<double>{knobs.values.data(), state.data(), knobs.value_of(model.start_time)});
  minimise(residuals_of(knobs, body, {{{1, 0, 0}, {0, 1, 0}}}, present), unknowns, knobs.values);
}

}  // namespace

Value place_body(const Value& request) {
  Value document = model_document_of(request);
  Knobs knobs(document);
  const Model& model = *knobs.model;
  if (model.bodies.empty()) {
    refuse({}, "the model has no [[bodies]] to place");
  }
  const Body& body =
      model
          .bodies[count_of(required(request, "body"), "the body", 0, std::ssize(model.bodies) - 1)];
  const auto direction = [&](const char* key) {
    return numbers_of(required(request, key), body.position.size());
  };
  const std::array<Expr, 2> residuals =
      residuals_of(knobs, body, {direction("right"), direction("up")},
                   numbers_of(required(request, "target"), 2));
  std::vector<double> state = numbers_of(required(request, "state"), model.states.size());
  const System system(*knobs.problem);
  for (int i = 0; i < system.states(); ++i) {
    if (system.velocity_of(i) >= 0) {
      state[system.velocity_of(i)] = 0;
    }
  }
  std::vector<double>& values = knobs.values;
  const auto take_state = [&] {
    for (int i = 0; i < system.states(); ++i) {
      if (const int leaf = model.scope.swept_index(model.states[i]); leaf >= 0) {
        const bool angle = model.angle_index(i) >= 0;
        values[leaf] = angle ? std::remainder(state[i], 2 * std::numbers::pi) : state[i];
      }
    }
  };
  take_state();

  std::vector<const Knob*> changed;
  std::vector<Expr> unknowns;
  for (const Knob& knob : knobs.all) {
    const bool sets_initial = knob.formula.empty() && knobs.affects(knob, model.initial) &&
                              !knobs.affects(knob, model.all_functions());
    const bool moves_body = sets_initial && knobs.affects(knob, residuals);
    if (moves_body) {
      unknowns.push_back(knobs.meaning(knob));
    }
    if (moves_body || (sets_initial && knob.is_state)) {
      changed.push_back(&knob);
    }
  }
  if (body.position.size() == 3) {
    seek_present_place(knobs, body, state, unknowns);
  }
  minimise(residuals, unknowns, values);
  state = Formula(model.initial)(Inputs<double>{values.data()});
  satisfy_constraints(model, values.data(), knobs.value_of(model.start_time), state);
  take_state();

  Value placed = object({{"initial", {}}, {"parameters", {}}});
  for (const Knob* knob : changed) {
    const char* table = knob->is_state ? "initial" : "parameters";
    for (Value* tables : {&placed, &document}) {
      Value& part = tables->find(table) != nullptr ? *tables->find(table) : tables->set(table, {});
      part.set(knob->name, {values[knobs.meaning(*knob).index()]});
    }
  }
  // Refuses an initial condition that the model does not allow, such as a cone above the pivot.
  const Knobs checked(document);
  return placed;
}

}  // namespace chaosweep::explorer
