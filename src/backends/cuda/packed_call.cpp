#include "backends/cuda/packed_call.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace chaosweep::cuda {
namespace {

using kernel::Orbit;

constexpr std::size_t most_block_bytes = std::size_t{32} << 20U;

template <class T>
void write_at(std::span<std::byte> block, std::size_t offset, const T* values,
              std::size_t count = 1) {
  std::ranges::copy(std::as_bytes(std::span(values, count)), block.subspan(offset).begin());
}

}  // namespace

PackedCall::PackedCall(const kernel::Call& call, const LoweredSystem& lowered, std::size_t most)
    : call_(call), states_(lowered.system.states()) {
  const auto column = []<class T>(const T* rows, std::size_t length) {
    return Column{std::bit_cast<std::byte*>(rows), length * sizeof(T)};
  };
  const std::size_t variables = lowered.system.variables();
  constants_ = column(call.constants, lowered.constants.size());
  orbits_ = column(call.orbits, 1);
  extremes_.row_bytes = lowered.system.measured ? sizeof(kernel::Extremes) : 0;
  variables_ = column(call.variables, variables);
  peaks_ = column(call.peaks, states_);
  anchors_ = column(call.anchors, call.compared_count > 0 ? kernel::Anchor::arrays * variables : 0);
  samples_ = column(call.samples, call.sample_stride);
  const auto columns = {&constants_, &orbits_,  &extremes_, &variables_,
                        &peaks_,     &anchors_, &samples_};
  std::size_t orbit_bytes = 0;
  for (const Column* each : columns) {
    orbit_bytes += each->row_bytes;
  }
  most = std::min(most, most_block_bytes / orbit_bytes + 1);

  append(sizeof(kernel::Call));
  compared_ = append(states_);
  for (long long row = call.first; row < call.count && rows_.size() < most; ++row) {
    if (is_due(call.orbits[row], call)) {
      rows_.push_back(row);
      const kernel::Segment& segment = call.orbits[row].segment;
      if (const auto [place, added] = boxes_.try_emplace({segment.boxes, segment.box_count});
          added) {
        place->second = append(segment.box_count * states_ * sizeof(kernel::Side));
      }
    }
  }
  for (Column* each : columns) {
    each->offset = append(rows_.size() * each->row_bytes);
  }
}

std::size_t PackedCall::append(std::size_t bytes) {
  return std::exchange(size_,
                       size_ + (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double));
}

void PackedCall::pack(std::span<std::byte> block, std::uint64_t base) const {
  const auto point = [&]<class T>(T*& pointer, std::size_t offset) {
    pointer = std::bit_cast<T*>(base + offset);
  };
  kernel::Call packed = call_;
  packed.first = 0;
  packed.count = count();
  point(packed.compared, compared_);
  point(packed.constants, constants_.offset);
  point(packed.orbits, orbits_.offset);
  point(packed.variables, variables_.offset);
  point(packed.peaks, peaks_.offset);
  point(packed.anchors, anchors_.offset);
  point(packed.samples, samples_.offset);
  write_at(block, 0, &packed);
  write_at(block, compared_, call_.compared, call_.compared_count > 0 ? states_ : 0);
  for (const auto& [boxes, offset] : boxes_) {
    write_at(block, offset, boxes.first, boxes.second * states_);
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    for (const Column* column : {&constants_, &variables_, &peaks_, &anchors_}) {
      write_at(block, column->place(i), column->row(rows_[i]), column->row_bytes);
    }
    Orbit orbit = call_.orbits[rows_[i]];
    kernel::Segment& segment = orbit.segment;
    point(segment.boxes, boxes_.at({segment.boxes, segment.box_count}));
    if (segment.extremes != nullptr) {
      write_at(block, extremes_.place(i), segment.extremes);
      point(segment.extremes, extremes_.place(i));
    }
    write_at(block, orbits_.place(i), &orbit);
  }
}

void PackedCall::unpack(std::span<const std::byte> block) const {
  const std::size_t sample_bytes = kernel::sample_header * sizeof(double) + variables_.row_bytes;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    for (const Column* column : {&variables_, &peaks_, &anchors_}) {
      std::ranges::copy(block.subspan(column->place(i), column->row_bytes), column->row(rows_[i]));
    }
    Orbit& orbit = call_.orbits[rows_[i]];
    const kernel::Segment segment = orbit.segment;
    const std::size_t earlier = orbit.recorded * sample_bytes;
    std::memcpy(&orbit, &block[orbits_.place(i)], sizeof orbit);
    orbit.segment = segment;
    if (segment.extremes != nullptr) {
      std::memcpy(segment.extremes, &block[extremes_.place(i)], sizeof *segment.extremes);
    }
    std::ranges::copy(
        block.subspan(samples_.place(i) + earlier, orbit.recorded * sample_bytes - earlier),
        samples_.row(rows_[i]) + earlier);
  }
}

std::span<Orbit> PackedCall::orbits_in(std::span<std::byte> block) const {
  return {reinterpret_cast<Orbit*>(&block[orbits_.offset]), rows_.size()};
}

std::span<const double> PackedCall::reals_in(std::span<const std::byte> block) const {
  return {reinterpret_cast<const double*>(&block[variables_.offset]),
          (size_ - variables_.offset) / sizeof(double)};
}

}  // namespace chaosweep::cuda
