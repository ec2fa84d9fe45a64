// A second orbit beside each one, in the same system, so that the two share their steps.
#pragma once

#include "model/system.hpp"

namespace chaosweep {

/// Doubles the states and the angles. The twin starts `offsets` away.
System with_twin(System system, std::span<const Expr> offsets);

/// The twin's state minus the orbit's, with an angle's turns counted.
Expr twin_gap(const System& doubled, int state);

/// Its square, in this unit. While a reset has changed the state in one twin and not yet in the
/// other, that one is also compared with the first as it was just before, and the smaller gap
/// counts.
Expr squared_gap(System& doubled, int state, Expr unit);

/// An expression of the orbit, as the same expression of its twin.
Expr of_twin(const System& doubled, Expr expression);

}  // namespace chaosweep
