// All the results of one tile, and their encoding in a journal.
#pragma once

#include "job/job.hpp"

namespace chaosweep {

struct TileRecord {
  /// With no values yet.
  TileRecord(const CheckedJob& job, const std::vector<std::int64_t>& points);
  TileRecord(std::vector<Tile> computed, std::vector<Column> closed_forms);

  Bytes encode();
  void decode(std::span<const std::byte> payload);

  /// The values of each of the layout's variables.
  std::vector<std::span<std::byte>> variables();

  std::vector<Tile> analyses;
  std::vector<Column> theory;
  std::vector<Status> status;  ///< For each point, the first analysis's status that is not ok.
};

}  // namespace chaosweep
