// Counts what a run's points have come to, and words the warnings that they call for.
#pragma once

#include <map>

#include "sweep/tile_record.hpp"

namespace chaosweep {

class Tally {
 public:
  explicit Tally(const CheckedJob& job) : job_(job) {}

  void add(const TileRecord& record);
  /// Each names the likely cause, and what to try.
  std::vector<std::string> warnings() const;

 private:
  std::string advice(Status status) const;

  const CheckedJob& job_;
  std::int64_t points_ = 0;
  std::int64_t undecided_ = 0;
  std::map<Status, std::int64_t> failures_;
  std::map<std::string_view, std::int64_t> doubts_;
};

}  // namespace chaosweep
