#include "analysis/basins/numbering.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace chaosweep {
namespace {

/// Rounded, so that mirror images are not put in order by their last bits.
double rounded(double value) {
  return std::round(value * 1e6) + 0.0;
}

/// Raises each scale to the attractor's, and to the size of its points.
void include_in(Scales& scales, const StateSpace& space, const Attractor& attractor) {
  for (const std::vector<double>* sizes : {&attractor.scales, &attractor.points}) {
    for (std::size_t k = 0; k < sizes->size(); ++k) {
      const int state = static_cast<int>(k % space.states());
      const bool counts = sizes == &attractor.scales || !space.drifts(state);
      scales[state] = std::max(scales[state], counts ? std::abs((*sizes)[k]) : 0);
    }
  }
}

/// The mean distance from the points of each to the nearest of the other.
double set_distance(const StateSpace& space, const Attractor& a, const Attractor& b) {
  constexpr std::size_t enough = 64;
  Attractor common{.scales = Scales(space.states())};
  include_in(common.scales, space, a);
  include_in(common.scales, space, b);
  double sum = 0;
  for (const auto& [from, to] : {std::pair{&a, &b}, std::pair{&b, &a}}) {
    common.points = to->points;
    const std::size_t count = std::min(from->size(space), enough);
    for (std::size_t i = 0; i < count; ++i) {
      sum += common.distance(space, from->point(space, i)) / static_cast<double>(2 * count);
    }
  }
  return sum;
}

auto sort_key(const StateSpace& space, const Attractor& attractor, const Scales& scales) {
  std::vector<double> winding;
  std::ranges::transform(attractor.winding, std::back_inserter(winding), rounded);
  std::vector<double> least;
  for (std::size_t i = 0; i < attractor.size(space); ++i) {
    std::vector<double> point;
    append_coordinates(space, attractor.point(space, i), scales, point);
    std::ranges::transform(point, point.begin(), rounded);
    least = i == 0 ? point : std::min(least, point);
  }
  return std::tuple(attractor.period, winding, least);
}

/// A rest point does not continue as a rotation, nor a rotation as one the other way. A driven
/// cycle cannot change its winding at all.
bool may_continue(const Attractor& a, const Attractor& b, bool driven) {
  for (std::size_t i = 0; i < a.winding.size(); ++i) {
    const bool exact = driven && a.is_periodic() && b.is_periodic();
    const auto sense = [](double turns) {
      return std::abs(turns) < 0.01 ? 0 : (turns > 0 ? 1 : -1);
    };
    if (exact ? a.winding[i] != b.winding[i]
              : (driven ? std::abs(a.winding[i] - b.winding[i]) > 0.25
                        : sense(a.winding[i]) != sense(b.winding[i]))) {
      return false;
    }
  }
  return true;
}

/// Matches the attractors of two slices, the closest pairs first and each at most once, so that one
/// that has vanished cannot take a survivor's match.
void continue_numbers(const StateSpace& space, const std::vector<Basin>& old,
                      std::vector<Basin>& present, bool driven) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < old.size(); ++i) {
    for (std::size_t j = 0; old[i].points > 0 && j < present.size(); ++j) {
      const Attractor& a = old[i].attractor;
      const Attractor& b = present[j].attractor;
      if (present[j].points > 0 && may_continue(a, b, driven)) {
        const double distance = set_distance(space, a, b);
        if (distance <= 1) {
          pairs.emplace_back(distance, i, j);
        }
      }
    }
  }
  std::ranges::sort(pairs);
  std::vector<char> taken(old.size());
  for (const auto& [distance, i, j] : pairs) {
    if (taken[i] == 0 && present[j].number < 0) {
      present[j].number = old[i].number;
      taken[i] = 1;
    }
  }
}

}  // namespace

int number_attractors(const StateSpace& space, const Slices& slices,
                      std::vector<std::vector<Basin>>& basins, bool driven) {
  int count = 0;
  for (std::int64_t slice = 0; slice < slices.count(); ++slice) {
    if (slices.before(slice) >= 0) {
      continue_numbers(space, basins[slices.before(slice)], basins[slice], driven);
    }
    std::vector<Basin*> fresh;
    Scales scales(space.states());
    for (Basin& basin : basins[slice]) {
      if (basin.points > 0 && basin.number < 0) {
        fresh.push_back(&basin);
        include_in(scales, space, basin.attractor);
      }
    }
    std::ranges::stable_sort(
        fresh, {}, [&](const Basin* basin) { return sort_key(space, basin->attractor, scales); });
    for (Basin* basin : fresh) {
      basin->number = count++;
    }
  }
  return count;
}

}  // namespace chaosweep
