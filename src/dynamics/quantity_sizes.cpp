#include "dynamics/quantity_sizes.hpp"

#include "expression/magnitude.hpp"

namespace chaosweep {

QuantitySizes::QuantitySizes(const ScaleFinder& finder, std::span<const Expr> quantities)
    : finder_(finder),
      magnitudes_(magnitudes(
          quantities,
          [](Expr leaf) {
            return leaf.op() == Op::state ? leaf.graph().leaf(Op::unknown, leaf.index())
                                          : absolute(leaf);
          },
          Sines::bounded)) {}

std::vector<double> QuantitySizes::at(const InitialCondition& initial, Inputs<double> point) const {
  const Scales scales = finder_.at(initial, point.states).scales;
  point.unknowns = scales.data();
  return magnitudes_(point);
}

std::vector<double> QuantitySizes::at_start(const InitialCondition& initial) const {
  const std::vector<double> no_turns(initial.state.size());
  return at(initial,
            {initial.parameters.data(), initial.state.data(), initial.time, no_turns.data()});
}

}  // namespace chaosweep
