// Runs each point until an attractor captures it. If none in its catalogue does, an attractor is
// searched for from the point's own orbit.
#pragma once

#include "analysis/basins/search.hpp"

namespace chaosweep {

inline constexpr int undecided = -1;
inline constexpr int unbounded = -2;
inline constexpr int failed_point = -3;

/// An orbit this many times larger than the grid and all its attractors has escaped.
inline constexpr double escape_factor = 1e6;

struct Classified {
  int label = undecided;  ///< A place in the point's catalogue, or one of the three above.
  std::shared_ptr<const Attractor> find = {};  ///< Stands for the label, if the catalogue lacks it.
  double time = std::numeric_limits<double>::quiet_NaN();
  Status status = Status::ok;
};

/// `catalogues` has an entry for each orbit. The orbits are left as they ended.
std::vector<Classified> classify(const SearchContext& context, std::vector<SectionOrbit>& orbits,
                                 std::span<const Catalogue* const> catalogues);

}  // namespace chaosweep
