#include "analysis/basins/cells.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "model/random.hpp"

namespace chaosweep {
namespace {

constexpr int finest = 256;  ///< Cells across.
constexpr int coarsest = 4;
constexpr std::size_t most_cells = 8192;
constexpr double least_share_inside = 0.99;
/// The least side of a cell, relative to the set's largest width, since a section has no thickness.
constexpr double flattest = 1e-3;

}  // namespace

std::optional<Cells> Cells::fit(int states, const std::vector<double>& earlier,
                                const std::vector<double>& later) {
  std::vector<double> all = earlier;
  all.insert(all.end(), later.begin(), later.end());
  std::vector<double> low(all.begin(), all.begin() + states);
  std::vector<double> high = low;
  double widest = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    low[i % states] = std::min(low[i % states], all[i]);
    high[i % states] = std::max(high[i % states], all[i]);
    widest = std::max(widest, high[i % states] - low[i % states]);
  }
  std::optional<Cells> best;
  for (int across = coarsest; across <= finest && widest > 0; across *= 2) {
    Cells cells;
    for (int i = 0; i < states; ++i) {
      cells.side_.push_back(std::max((high[i] - low[i]) / across, flattest * widest));
      // The middle of the set is the middle of a cell, so that a flat set lies on no edge.
      cells.origin_.push_back((low[i] + high[i] - cells.side_[i]) / 2);
    }
    cells.occupy(earlier);
    const bool forwards = cells.share_inside(later) >= least_share_inside;
    cells.occupy(later);
    if (!forwards || cells.share_inside(earlier) < least_share_inside ||
        cells.keys_.size() > most_cells) {
      break;
    }
    best = std::move(cells);
  }
  if (best) {
    best->occupy(all);
  }
  return best;
}

std::uint64_t Cells::key(const double* point) const {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < side_.size(); ++i) {
    const double cell = std::clamp(std::floor((point[i] - origin_[i]) / side_[i]), -1e9, 1e9);
    hash = Random(hash, static_cast<std::uint64_t>(static_cast<std::int64_t>(cell))).bits();
  }
  return hash;
}

void Cells::occupy(const std::vector<double>& points) {
  std::unordered_set<std::uint64_t> seen;
  for (std::size_t first = 0; first < points.size(); first += side_.size()) {
    seen.insert(key(&points[first]));
  }
  keys_.assign(seen.begin(), seen.end());
  std::ranges::sort(keys_);
}

double Cells::share_inside(const std::vector<double>& points) const {
  constexpr std::size_t enough = 4096;
  const std::size_t count = points.size() / side_.size();
  double inside = 0;
  double tried = 0;
  for (std::size_t i = 0; i < count; i += (count / enough) | 1U, ++tried) {
    inside += contains(&points[i * side_.size()]) ? 1 : 0;
  }
  return inside / tried;
}

bool Cells::contains(const double* point) const {
  return std::ranges::binary_search(keys_, key(point));
}

double Cells::size() const {
  return std::ranges::max(side_);
}

void Cells::write(Bytes& out) const {
  put_all(out, origin_, side_, keys_);
}

void Cells::read(ByteReader& in) {
  in.get_all(origin_, side_, keys_);
}

}  // namespace chaosweep
