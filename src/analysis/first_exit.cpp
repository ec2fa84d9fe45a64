#include "analysis/first_exit.hpp"

#include <algorithm>

namespace chaosweep {
namespace {

std::vector<Expr> margins_of(std::span<const Comparison> conditions) {
  std::vector<Expr> margins;
  std::ranges::transform(conditions, std::back_inserter(margins), &Comparison::margin);
  return margins;
}

Plan with_exits(Plan plan, std::span<const Comparison> conditions, const SweptDuration& duration) {
  for (const Comparison& condition : conditions) {
    // An iterate may well lie exactly on the boundary.
    plan.system.add_exit(
        (plan.system.is_map ? Comparison::of(condition.condition()) : condition).margin());
  }
  plan.direction = duration.direction;
  plan.ends_early = true;
  return plan;
}

}  // namespace

FirstExit::FirstExit(const Problem& problem, Plan plan, std::vector<Comparison> conditions,
                     SweptDuration duration)
    : Analysis(problem, with_exits(std::move(plan), conditions, duration)),
      conditions_(std::move(conditions)),
      margins_(margins_of(conditions_)),
      duration_(std::move(duration)),
      settling_(problem, this->plan().system, this->plan().twin ? 2 : 1) {}

void FirstExit::compute(const Integrator& integrator, Batch& batch, Tile& tile) const {
  Orbits orbits = integrator.launch(batch.initial);
  // An event needs a change of sign, so a condition that holds from the start is found here.
  std::vector<int> met(orbits.size(), -1);
  std::vector<double> margins(conditions_.size());
  const auto first_met = [&](const Inputs<double>& at) {
    margins_.evaluate(at, margins.data());
    int first = -1;
    for (int e = static_cast<int>(margins.size()) - 1; e >= 0; --e) {
      first = conditions_[e].holds(margins[e]) ? e : first;
    }
    return first;
  };
  for (std::size_t i = 0; i < orbits.size(); ++i) {
    const InitialCondition& initial = batch.initial[i];
    met[i] = first_met(plan().system.inputs<double>(initial.parameters.data(),
                                                    orbits.variables_of(i), initial.time));
    orbits.plan(i, met[i] < 0 ? until_exit(duration_.in_ticks(initial)) : no_segment);
  }
  const Settling::Outcomes settled = settling_.run(integrator, orbits);

  for (std::size_t i = 0; i < orbits.size(); ++i) {
    tile.status[batch.rows[i]] = orbits.status(i);
    const double direction = batch.initial[i].direction;
    if (orbits.is_unbounded(i)) {
      store({direction * orbits.elapsed(i, TimeUnit::time), unbounded_exit}, tile, batch.rows[i]);
    }
    if (orbits.status(i) != Status::ok) {
      continue;
    }
    Exit exit{settled[i] ? HUGE_VAL : 0, met[i]};
    if (met[i] < 0 && !settled[i]) {
      const Sample end = orbits.sample(i, 0);
      // A map's kernel would see the last iterate's exit only in the step after it.
      const int taken = end.exit() < 0 && plan().system.is_map
                            ? first_met(inputs_at(batch.initial[i], end))
                            : end.exit();
      exit = {taken < 0 ? HUGE_VAL : end.time(), taken};
    }
    exit.time = direction * exit.time + 0.0;
    store(exit, tile, batch.rows[i]);
  }
}

}  // namespace chaosweep
