// For `verify`: a point's label by plain long integration, with no catalogue and no capture test.
#pragma once

#include "analysis/basins/search.hpp"
#include "analysis/preparation.hpp"

namespace chaosweep {

/// The attractors that a result lists for a slice, by number. One that is absent has no points.
std::vector<Attractor> stored_attractors(const Model& model, const StoredTables& tables,
                                         std::int64_t slice);

/// The number of the attractor that the orbit ends on, `unbounded` or `failed_point`. It is
/// `undecided` if it ends on none of them, or on one whose stated exponent is wrong.
int label_by_integration(const SearchContext& context, SectionOrbit orbit,
                         std::vector<Attractor> attractors);

}  // namespace chaosweep
