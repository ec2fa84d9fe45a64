#include "dynamics/solutions/solution.hpp"

namespace chaosweep {

Duration Solution::length(int k) const {
  if (kind == Kind::driven) {
    return {(k + 1 < nodes() ? phases[k + 1] : phases[0] + periods) - phases[k], TimeUnit::periods};
  }
  return {kind == Kind::rest ? 0 : compute(Op::exp, node(k + 1)[states()])};
}

double Solution::time() const {
  double sum = periods * initial.clock.period();
  for (int k = 0; kind == Kind::undriven && k < nodes(); ++k) {
    sum += length(k).amount;
  }
  return sum;
}

void Solution::start_at(int k, InitialCondition& start) const {
  start = initial;
  start.move_to(node(k));
  if (kind == Kind::driven) {
    start.time += (phases[k] - std::floor(phases[k])) * initial.clock.period();
  }
}

void add_multiple(Vector& values, double multiple, const Vector& change) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] += multiple * change[i];
  }
}

Solution halved(const Solution& solution) {
  const Clock& clock = solution.initial.clock;
  double left = clock.count({solution.time()}) / 2;
  int kept = 1;
  for (; solution.length(kept - 1).amount < 0.999 * left; ++kept) {
    left -= solution.length(kept - 1).amount;
  }
  Solution half = solution;
  half.values.resize(static_cast<std::size_t>(kept) * solution.width());
  half.periods /= 2;
  if (solution.kind == Solution::Kind::driven) {
    half.phases.resize(kept);
  } else {
    half.values[half.states()] = compute(Op::log, left);
  }
  return half;
}

Solution doubled(Solution solution) {
  const Solution once = solution;
  solution.values.insert(solution.values.end(), once.values.begin(), once.values.end());
  for (const double phase : once.phases) {
    solution.phases.push_back(phase + once.periods);
  }
  solution.periods *= 2;
  solution.steps *= 2;
  return solution;
}

}  // namespace chaosweep
