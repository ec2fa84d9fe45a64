#include "analysis/section/recurrence.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace chaosweep {
namespace {

/// A track that misses itself by more than this, relative to its scale, does not nearly repeat.
constexpr double near_miss = 0.05;
constexpr double close_miss = 1e-3;
constexpr std::size_t long_track = 1024;
constexpr std::size_t least_pairs = 8;

/// The largest distance between points `period` apart, over `pairs` pairs that end `skip` points
/// before the track does. Once it passes `enough`, it is only known to be larger.
double miss(const Space& space, const Track& track, std::size_t period, std::size_t skip,
            std::size_t pairs, double enough = std::numeric_limits<double>::infinity()) {
  double largest = 0;
  for (std::size_t i = skip; i < skip + pairs && i + period < track.size() && largest <= enough;
       ++i) {
    largest = std::max(largest, space.distance(track.back(i), track.back(i + period)));
  }
  return largest;
}

double final_miss(const Space& space, const Track& track, std::size_t period) {
  return miss(space, track, period, 0, std::max(period, least_pairs),
              near_miss * space.scale(track.back()));
}

/// Compares the misses in four stretches of the track, which noise rarely puts in order.
void find_trend(const Space& space, const Track& track, int period, Recurrence& found) {
  std::array<double, 4> misses{};  // The latest first.
  const std::size_t stretch = (track.size() - period) / misses.size();
  for (std::size_t i = 0; i < misses.size(); ++i) {
    misses[i] = miss(space, track, period, i * stretch, stretch);
  }
  const double last = final_miss(space, track, period);
  const bool steadily = std::ranges::is_sorted(misses) && misses[0] < 0.998 * misses[3];
  const bool shrinking = steadily || last < 0.1 * std::ranges::max(misses);
  const bool growing =
      std::ranges::is_sorted(misses, std::greater()) && misses[3] < 0.998 * misses[0];
  // Just past a doubling the miss first grows and then shrinks, which a short track shows as
  // neither.
  const bool close = track.size() < long_track && last < close_miss * space.scale(track.back());
  found.candidate = shrinking ? period : 0;
  found.changing = shrinking || growing || close;
}

}  // namespace

std::size_t recurrence_window(int max_period) {
  return std::max<std::size_t>(2 * max_period + 2, 8 * least_pairs);
}

Recurrence find_recurrence(const Space& space, const Track& track, int max_period,
                           double accuracy) {
  Recurrence found;
  if (track.size() < 2 * least_pairs) {
    return found;
  }
  const double scale = space.scale(track.back());
  const double tight = std::clamp(100 * accuracy, 1e-9, 1e-3) * scale;
  std::vector<double> misses{std::numeric_limits<double>::infinity()};
  for (int period = 1; period <= max_period && 2 * static_cast<std::size_t>(period) <= track.size();
       ++period) {
    misses.push_back(final_miss(space, track, period));
    if (misses.back() > tight) {
      continue;
    }
    // Near a doubling an orbit spirals in so slowly that it repeats far better after twice its
    // period. Its points are distinct only if they lie far further apart than it still moves.
    const double distinct = std::min(std::max(1e5 * misses.back(), 10 * tight), near_miss * scale);
    bool clear = true;
    for (int divisor = 1; divisor < period; ++divisor) {
      clear = clear && (period % divisor != 0 || misses[divisor] > distinct);
    }
    return clear ? Recurrence{period, 0, false} : Recurrence{0, period, true};
  }
  const double least = std::ranges::min(misses);
  if (least < near_miss * scale) {
    const auto best =
        std::ranges::find_if(misses, [&](double value) { return value <= 4 * least; });
    find_trend(space, track, static_cast<int>(best - misses.begin()), found);
  }
  return found;
}

std::vector<int> likely_periods(const Space& space, const Track& track, int candidate) {
  std::vector<int> periods;
  for (int divisor = 1; divisor <= candidate; ++divisor) {
    if (candidate % divisor == 0 &&
        (divisor == candidate ||
         final_miss(space, track, divisor) < 4 * near_miss * space.scale(track.back()))) {
      periods.push_back(divisor);
    }
  }
  return periods;
}

}  // namespace chaosweep
