// What a result says beside the values at its points.
#pragma once

#include "storage/result_reader.hpp"

namespace chaosweep {

/// The tables that the Finisher of one of its analyses gave a result.
StoredTables stored_tables(const ResultReader& result, const Analysis& analysis);

/// Lines to print, from each analysis that has any.
std::vector<std::string> summary_of(const ResultReader& result, const CheckedJob& job);

}  // namespace chaosweep
