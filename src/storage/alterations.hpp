// Results that another program has saved again. The commands find a point by its place in the
// arrays, so they must notice when an axis has been cut, sorted or moved.
#pragma once

#include "storage/result_reader.hpp"

namespace chaosweep {

/// How the arrays differ from those that the stored job gives, such as "its axis `F_d` has 30 of
/// the job's 61 values"; "" if they do not. Added variables and groups make no difference.
std::string alteration_of(const ResultReader& result, const CheckedJob& job);
/// The same. A file from `replay` or `compare` has arrays of its own, and gives "".
std::string alteration_of(const ResultReader& result);

/// Throws an InputError that names the alteration and its `consequence`.
void refuse_if_altered(const ResultReader& result, const std::string& consequence);

}  // namespace chaosweep
