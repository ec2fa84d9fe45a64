#include "analysis/basins/measures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/basins/classify.hpp"

namespace chaosweep {
namespace {

/// Unbounded orbits count as one more basin. Undecided and failed points are left out.
bool is_known(int label) {
  return label >= 0 || label == unbounded;
}

}  // namespace

BasinMeasures::BasinMeasures(const Slices& slices, std::int64_t box)
    : slices_(slices), box_(box), sums_(slices.count()) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    strides_[axis] = slices.grid().stride(slices.initial_dimensions()[axis]);
    sizes_[axis] = slices.grid().dimensions()[slices.initial_dimensions()[axis]].size;
  }
  const std::int64_t rows = std::min(std::max(box, gaps.back()), sizes_[0]);
  recent_.resize(std::bit_ceil(static_cast<std::uint64_t>(rows * strides_[0] + 1)));
}

void BasinMeasures::add(int label) {
  recent_[next_ & (std::ssize(recent_) - 1)] = label;
  Sums& sums = sums_[slices_.slice_of(next_)];
  bool ends_box = true;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::int64_t index = next_ / strides_[axis] % sizes_[axis];
    ends_box = ends_box && index % box_ == box_ - 1;
    for (std::size_t g = 0; is_known(label) && g < gaps.size() && gaps[g] <= index; ++g) {
      const int other = earlier(gaps[g] * strides_[axis]);
      sums.pairs[g] += is_known(other) ? 1 : 0;
      sums.uncertain[g] += is_known(other) && other != label ? 1 : 0;
    }
  }
  if (ends_box) {
    add_box(sums);
  }
  ++next_;
}

/// The Gibbs entropy of the labels in a box (Daza et al., Scientific Reports 6, 2016).
void BasinMeasures::add_box(Sums& sums) const {
  std::vector<int> labels;
  for (std::int64_t i = 0; i < box_ * box_; ++i) {
    labels.push_back(earlier(i / box_ * strides_[0] + i % box_ * strides_[1]));
  }
  std::erase_if(labels, [](int label) { return !is_known(label); });
  std::ranges::sort(labels);
  sums.boxes += labels.empty() ? 0 : 1;
  if (labels.empty() || labels.front() == labels.back()) {
    return;
  }
  ++sums.boundary_boxes;
  for (auto first = labels.begin(); first != labels.end();) {
    const auto last = std::upper_bound(first, labels.end(), *first);
    const double share = static_cast<double>(last - first) / static_cast<double>(labels.size());
    sums.entropy -= share * compute(Op::log, share);
    first = last;
  }
}

/// The slope of the share of uncertain pairs against their distance, on log scales (Grebogi et
/// al., Physics Letters A 99, 1983). It is 1 for a smooth boundary, and near 0 for a riddled one.
double BasinMeasures::uncertainty_exponent(const Sums& sums) {
  double count = 0;
  std::array<double, 4> moments{};  // x, y, x x, x y
  for (std::size_t g = 0; g < gaps.size() && sums.uncertain[g] > 0; ++g, ++count) {
    const double x = compute(Op::log, static_cast<double>(gaps[g]));
    const double y = compute(
        Op::log, static_cast<double>(sums.uncertain[g]) / static_cast<double>(sums.pairs[g]));
    moments = {moments[0] + x, moments[1] + y, moments[2] + x * x, moments[3] + x * y};
  }
  return count < 2 ? std::nan("")
                   : (count * moments[3] - moments[0] * moments[1]) /
                         (count * moments[2] - moments[0] * moments[0]);
}

std::vector<Table> BasinMeasures::tables() const {
  const auto table = [&](const char* name, const char* long_name) {
    return Table{make_variable(name, Type::real, long_name, "", slices_.extents()), {}};
  };
  std::vector<Table> tables{table("basin_entropy", "basin entropy"),
                            table("boundary_entropy", "boundary basin entropy"),
                            table("uncertainty_exponent", "uncertainty exponent")};
  for (const Sums& sums : sums_) {
    tables[0].numbers.push_back(sums.boxes > 0 ? sums.entropy / sums.boxes : std::nan(""));
    tables[1].numbers.push_back(sums.boxes > 0 ? sums.entropy / std::max(sums.boundary_boxes, 1.0)
                                               : std::nan(""));
    tables[2].numbers.push_back(uncertainty_exponent(sums));
  }
  return tables;
}

}  // namespace chaosweep
