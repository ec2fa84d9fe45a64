#include "model/twins.hpp"

#include <algorithm>
#include <numbers>

namespace chaosweep {

System with_twin(System system, std::span<const Expr> offsets) {
  const int states = system.states();
  for (int i = 0; i < states; ++i) {
    system.add_state(system.initial_states[i] + offsets[i], system.scales[i]);
  }
  for (const int state : std::vector(system.bounded)) {
    system.bounded.push_back(state + states);
  }
  for (const int angle : std::vector(system.angles)) {
    system.angles.push_back(angle + states);
  }
  for (int i = 0; i < states; ++i) {
    system.rates[states + i] = of_twin(system, system.rates[i]);
  }
  return system;
}

Expr twin_gap(const System& doubled, int state) {
  const auto gap = [&](Expr leaf) { return of_twin(doubled, leaf) - leaf; };
  const Expr plain = gap(doubled.graph().leaf(Op::state, state));
  const auto angle = std::ranges::find(doubled.angles, state);
  if (angle == doubled.angles.end()) {
    return plain;
  }
  const Expr turns =
      doubled.graph().leaf(Op::turns, static_cast<int>(angle - doubled.angles.begin()));
  return plain + 2 * std::numbers::pi * gap(turns);
}

Expr of_twin(const System& doubled, Expr expression) {
  return rewrite({&expression, 1}, [&](Expr original, Expr rebuilt) {
    const Op op = original.op();
    if (op != Op::state && op != Op::turns) {
      return rebuilt;
    }
    const int count = op == Op::state ? doubled.states() : static_cast<int>(doubled.angles.size());
    return doubled.graph().leaf(op, original.index() + count / 2);
  })[0];
}

}  // namespace chaosweep
