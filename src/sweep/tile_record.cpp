#include "sweep/tile_record.hpp"

#include <algorithm>

namespace chaosweep {

TileRecord::TileRecord(const CheckedJob& job, const std::vector<std::int64_t>& points)
    : status(points.size(), Status::not_computed) {
  for (const NamedAnalysis& analysis : job.analyses) {
    analyses.emplace_back(analysis->variables(), points);
  }
  for (const Variable& variable : job.theory->variables()) {
    theory.emplace_back(variable, points.size());
  }
}

TileRecord::TileRecord(std::vector<Tile> computed, std::vector<Column> closed_forms)
    : analyses(std::move(computed)), theory(std::move(closed_forms)), status(analyses[0].status) {
  for (const Tile& analysis : analyses) {
    std::ranges::transform(status, analysis.status, status.begin(), [](Status first, Status next) {
      return first != Status::ok ? first : next;
    });
  }
}

std::vector<std::span<std::byte>> TileRecord::variables() {
  std::vector<std::span<std::byte>> all;
  for (Tile& analysis : analyses) {
    std::ranges::transform(analysis.columns, std::back_inserter(all), &Column::bytes);
  }
  std::ranges::transform(theory, std::back_inserter(all), &Column::bytes);
  all.push_back(std::as_writable_bytes(std::span(status)));
  return all;
}

Bytes TileRecord::encode() {
  const std::vector<std::span<std::byte>> all = variables();
  std::size_t size = 0;
  for (const std::span<std::byte> values : all) {
    size += values.size();
  }
  for (const Tile& analysis : analyses) {
    size += sizeof(std::uint64_t) + analysis.blob.size();
  }
  Bytes payload;
  payload.reserve(size);
  for (const std::span<std::byte> values : all) {
    put_bytes(payload, values);
  }
  for (const Tile& analysis : analyses) {
    put(payload, analysis.blob);
  }
  return payload;
}

void TileRecord::decode(std::span<const std::byte> payload) {
  ByteReader reader(payload);
  for (const std::span<std::byte> values : variables()) {
    reader.get_bytes(values);
  }
  for (Tile& analysis : analyses) {
    reader.get(analysis.blob);
  }
}

}  // namespace chaosweep
