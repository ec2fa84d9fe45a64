// Chooses the nodes of a periodic orbit: close enough that errors grow little from one to the next,
// and away from the resets, across which the equations of a node would jump.
#pragma once

#include "dynamics/solutions/shooting.hpp"

namespace chaosweep {

/// The equations of an undriven orbit leave out the growth along it, which is that of its speed.
double speed_ratio(const Linearisation& linearisation, int from, int to);

/// The largest factor by which a segment magnifies a change of its first node.
double greatest_growth(const Solution& solution, const Linearisation& linearisation);

/// `earlier_growth` is that just after its nodes were last chosen, which may be all that they can
/// do.
bool needs_new_nodes(const Shooting& shooting, const Solution& solution,
                     const Linearisation& linearisation, double earlier_growth);

/// The nodes of an undriven orbit can slide along it. This makes a change of its values the
/// shortest one, in units of `scales`, that changes the orbit in the same way. So nodes keep their
/// places in a fast jump, and their times on a small or slow orbit.
void remove_sliding(const Solution& solution, const Linearisation& linearisation,
                    const Vector& scales, Vector& change);

/// Gives it new nodes, with segments down to a quarter as long. `directions` are changes of its
/// values, and are carried over to the new ones. `moved` makes the solution that is changed by a
/// small multiple of one. Returns false, and changes nothing, if an orbit fails.
bool choose_nodes(
    Shooting& shooting, Solution& solution, const Scales& scales, std::span<Vector> directions = {},
    const std::function<Solution(const Vector& direction, double multiple)>& moved = {});

}  // namespace chaosweep
