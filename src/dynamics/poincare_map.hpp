// The map from a point of a section to its returns, with its Jacobian.
#pragma once

#include "dynamics/linear.hpp"
#include "dynamics/section.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

/// An orbit to integrate from a point of the section.
struct Shot {
  InitialCondition initial;
  Limits limits;
  int returns;
  /// Returns before this are not counted, since a point may lie just short of the surface.
  Duration dead_time;
  Scales scales;  ///< Of the orbit that it comes from.
};

struct Image {
  SectionPoints points;  ///< The shot's own point, and then each return.
  Matrix jacobian;       ///< Of the last return by the first point, in units of the scales.
};

/// The integrator's flow must be that of the section's system.
struct PoincareMap {
  const PoincareSection& section;
  Integrator integrator;

  const StateSpace& space() const { return section.space(); }
  const VectorField& field() const { return section.field(); }
  double accuracy() const { return integrator.accuracy(); }

  /// The image of each shot, unless its orbit or a neighbour fails to return. The Jacobians come
  /// from central differences, which need no tangent kernel and hold across jumps.
  std::vector<std::optional<Image>> images(std::span<const Shot> shots) const;
};

}  // namespace chaosweep
