// Results that another program has saved again. The commands find a point by its place in the
// arrays, so they must notice when an axis has been cut, sorted or moved.
#pragma once

#include "storage/result_reader.hpp"

namespace chaosweep {

/// How the arrays differ from those that `job`, the result's stored job, gives, such as "it lacks
/// the variable `period`". It is "" if they do not, and for a file from `replay` or `compare`,
/// which has arrays of its own. Added variables and groups make no difference.
std::string alteration_of(const ResultReader& result, const CheckedJob& job);

/// Throws an InputError that names the alteration and its `consequence`.
void refuse_if_altered(const ResultReader& result, const CheckedJob& job,
                       const std::string& consequence);

}  // namespace chaosweep
