// Some orbits of a call, with all that they point to, as one block of bytes for another memory.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "flow/lowered_system.hpp"

namespace chaosweep::cuda {

/// The block begins with a `kernel::Call` for those orbits alone. Then come what a kernel only
/// reads, what it changes, and the samples, which it only writes.
class PackedCall {
 public:
  /// Takes the first orbits that are due: at most `most`, and as many as fit some megabytes.
  PackedCall(const kernel::Call& call, const LoweredSystem& lowered, std::size_t most);

  int count() const { return static_cast<int>(rows_.size()); }
  std::size_t size() const { return size_; }
  std::size_t first_changed() const { return orbits_.offset; }
  std::size_t first_sample() const { return samples_.offset; }

  /// Fills the block up to `first_sample`, for a memory in which it lies at `base`.
  void pack(std::span<std::byte> block, std::uint64_t base) const;
  /// Brings the call's own orbits up to date. The block is read from `first_changed` on.
  void unpack(std::span<const std::byte> block) const;

  std::span<kernel::Orbit> orbits_in(std::span<std::byte> block) const;
  /// The variables, and whatever else is a real number.
  std::span<const double> reals_in(std::span<const std::byte> block) const;

 private:
  /// An array with a row for each orbit.
  struct Column {
    std::byte* rows = nullptr;
    std::size_t row_bytes = 0;
    std::size_t offset = 0;  ///< In the block.

    std::size_t place(std::size_t orbit) const { return offset + orbit * row_bytes; }
    std::byte* row(std::size_t orbit) const { return rows + orbit * row_bytes; }
  };

  std::size_t append(std::size_t bytes);

  const kernel::Call& call_;
  std::size_t states_;
  std::vector<std::size_t> rows_;  ///< The orbits' places in the call.
  std::size_t size_ = 0;
  std::size_t compared_ = 0;
  std::map<std::pair<const kernel::Side*, int>, std::size_t> boxes_;
  Column constants_;
  Column orbits_;
  Column extremes_;  ///< It has no `rows`, since each segment points to its own.
  Column variables_;
  Column peaks_;
  Column anchors_;
  Column samples_;
};

}  // namespace chaosweep::cuda
