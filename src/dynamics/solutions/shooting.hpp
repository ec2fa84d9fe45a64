// The equations of multiple shooting, and their derivatives from the tangent equations. Each
// segment between two nodes takes a lane for each state, so that even one orbit fills a kernel's
// lanes.
//
// In these equations a node of an undriven orbit moves only across the flow, and the time to reach
// it follows from that. So no phase condition is needed.
#pragma once

#include <numeric>

#include "dynamics/section.hpp"
#include "dynamics/solutions/cyclic.hpp"
#include "dynamics/solutions/projection.hpp"
#include "dynamics/solutions/stability.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

/// What does not change from one solution of a model to the next.
class ShootingModel {
 public:
  /// Adds hidden parameters to the problem.
  ShootingModel(Problem& problem, PoincareSection section);
  ShootingModel(const ShootingModel&) = delete;
  ShootingModel& operator=(const ShootingModel&) = delete;

  const Problem& problem;
  PoincareSection section;
  Projection projection;
  /// The equations with one tangent vector, a count of the resets, and a surface for the extremes
  /// of one state.
  System system;
  int resets = 0;                ///< The place of that count among the discrete variables.
  std::vector<int> scales;       ///< The parameters that hold the scales of the tangent's errors.
  std::vector<int> selectors;    ///< The parameters that choose the state for the extremes.
  std::vector<char> keeps_sign;  ///< For each state: whether it is a population, or the like.
};

/// A small change in one of a solution's parameters, for a finite difference.
struct Variation {
  InitialCondition initial;
  double size;  ///< In units of that parameter's scale.
};

/// Each value counts in units of its scale.
struct Linearisation {
  int all_resets() const { return std::reduce(resets.begin(), resets.end()); }

  CyclicSystem system;
  int projected = 0;        ///< The directions that are taken out.
  double rate = 1;          ///< For a rest point: its equations are divided by this.
  std::vector<int> resets;  ///< In each segment.
  double steps = 0;
  /// For an undriven orbit: the rates at the end of each segment, in their own units.
  Vector flows = {};
  Vector speeds = {};  ///< The largest of each of those, in units of the scales.
};

/// A solution with what its equations say there.
struct Solved {
  Solution solution;
  Linearisation linearisation;
  Stability stability;
};

/// The least and the greatest value of each state on a turn, and its change in a turn.
struct StateRanges {
  Vector low;
  Vector high;
  Vector advance;
};

class Shooting {
 public:
  struct Request {
    const Solution& solution;
    const Vector& scales;  ///< Of each of its values.
    std::span<const Variation> variations = {};
  };

  /// The integrator has the flows of the section's system and of the model's.
  Shooting(const ShootingModel& model, const Integrator& integrator)
      : model_(model), integrator_(integrator) {}

  const ShootingModel& model() const { return model_; }
  const Integrator& integrator() const { return integrator_; }
  const VectorField& field() const { return model_.section.field(); }

  /// The scale of each state on a solution, but at least `floor`.
  Scales state_scales(const Solution& solution, const Scales& floor) const;
  /// The scale of each of its values. In a trough a population's follows it down.
  Vector value_scales(const Solution& solution, const Scales& scales) const;
  Limits limits(const Solution& solution) const;

  /// Nothing for a solution with an orbit that fails.
  std::vector<std::optional<Linearisation>> linearise(std::span<const Request> requests);
  std::optional<Linearisation> linearise(const Request& request) {
    return std::move(linearise({&request, 1})[0]);
  }

  /// The states at the ends of `parts` equal parts of each segment.
  std::optional<Vector> states_between(const Solution& solution, int parts);
  /// Its state half a turn after the first node, less that node, in units of the scales.
  std::optional<Vector> half_turn_gap(const Solution& solution, const Scales& scales);
  std::optional<StateRanges> ranges(const Solution& solution);

 private:
  /// Adds an orbit from a node, and returns its tangent vector, which is 0.
  double* launch(const Solution& solution, int node, const double* scales, int selected = -1);
  void launch_all(const Request& request);
  std::optional<Linearisation> assemble(const Request& request, std::size_t first) const;
  std::optional<Linearisation> linearise_rest(const Request& request) const;
  void run() { integrator_.tangent_flow->run(orbits_, integrator_.monitor); }

  const ShootingModel& model_;
  Integrator integrator_;
  Orbits orbits_;
  InitialCondition start_;
};

Stability stability_of(const Solution& solution, const Linearisation& linearisation);

}  // namespace chaosweep
