// The survey of a slice: long runs from a sample of its initial conditions find its attractors.
#pragma once

#include "analysis/basins/search.hpp"

namespace chaosweep {

Catalogue survey(const SearchContext& context, std::vector<SectionOrbit> orbits);

}  // namespace chaosweep
