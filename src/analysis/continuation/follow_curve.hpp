// Follows a special point as both parameters change. The solutions form a surface, and the curve is
// where the point's test function is 0 on it. Each step goes along the curve, and then finds that
// zero across it, so no second derivatives are needed.
#pragma once

#include "analysis/continuation/atlas.hpp"

namespace chaosweep {

Branch follow_curve(Shooting& shooting, const Plane& plane, const Start& start, const Scales& floor,
                    const Atlas& known);

}  // namespace chaosweep
