// The survey of a slice: some of its starts run long, and yield its catalogue.
#pragma once

#include "analysis/basins/search.hpp"

namespace chaosweep {

Catalogue survey(const SearchContext& context, std::vector<SectionOrbit> orbits);

}  // namespace chaosweep
