#include "dynamics/recurrence.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace chaosweep {
namespace {

/// Points that repeat no better than this, relative to their scale, suggest no period.
constexpr double near_gap = 0.05;
constexpr double close_gap = 1e-3;
constexpr std::size_t long_history = 1024;
constexpr std::size_t least_pairs = 8;

/// The largest distance between points `period` apart, over `pairs` pairs that end `skip` points
/// before the last. Once it passes `enough`, it is only known to be larger.
double gap(const SectionMetric& metric, const SectionPoints& points, std::size_t period,
           std::size_t skip, std::size_t pairs,
           double enough = std::numeric_limits<double>::infinity()) {
  double largest = 0;
  for (std::size_t i = skip; i < skip + pairs && i + period < points.size() && largest <= enough;
       ++i) {
    largest = std::max(largest, metric.distance(points.back(i), points.back(i + period)));
  }
  return largest;
}

double final_gap(const SectionMetric& metric, const SectionPoints& points, std::size_t period) {
  return gap(metric, points, period, 0, std::max(period, least_pairs), near_gap);
}

/// Tests whether the gap shrinks or grows in each quarter of the orbit, which noise rarely does.
void find_trend(const SectionMetric& metric, const SectionPoints& points, int period, double noise,
                Recurrence& found) {
  std::array<double, 4> gaps{};  // The latest first.
  const std::size_t stretch = (points.size() - period) / gaps.size();
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    gaps[i] = gap(metric, points, period, i * stretch, stretch);
  }
  const double last = final_gap(metric, points, period);
  const bool steadily = std::ranges::is_sorted(gaps) && gaps[0] < 0.998 * gaps[3];
  const bool shrinking = steadily || last < 0.1 * std::ranges::max(gaps);
  const bool growing = std::ranges::is_sorted(gaps, std::greater()) && gaps[3] < 0.998 * gaps[0];
  // Just past a period doubling the gap grows and then shrinks, so a short history shows no trend.
  const bool close = points.size() < long_history && last < close_gap;
  if (last < noise && !shrinking && !growing && !close) {
    found = {period, 0, false};
    return;
  }
  found.candidate = shrinking || last < noise ? period : 0;
  found.changing = shrinking || growing || close;
}

}  // namespace

double section_noise(double accuracy) {
  return std::max(1e-6, std::min(1e4 * accuracy, std::max(1e-5, 100 * accuracy)));
}

std::size_t recurrence_window(int max_period) {
  return std::max<std::size_t>(2 * max_period + 2, 8 * least_pairs);
}

Recurrence find_recurrence(const SectionMetric& metric, const SectionPoints& points, int max_period,
                           double accuracy) {
  Recurrence found;
  if (points.size() < 2 * least_pairs) {
    return found;
  }
  const double tight = std::clamp(100 * accuracy, 1e-8, 1e-3);
  const double noise = section_noise(accuracy);
  std::vector<double> gaps{std::numeric_limits<double>::infinity()};
  for (int period = 1;
       period <= max_period && 2 * static_cast<std::size_t>(period) <= points.size(); ++period) {
    gaps.push_back(final_gap(metric, points, period));
    if (gaps.back() > tight) {
      continue;
    }
    // Near a period doubling an orbit converges so slowly that it repeats far better after twice
    // its period. So the gap at each divisor must be far larger than the gap at the period.
    const double distinct = std::min(std::max(1e5 * gaps.back(), 10 * tight), near_gap);
    bool clear = true;
    for (int divisor = 1; divisor < period; ++divisor) {
      clear = clear && (period % divisor != 0 || gaps[divisor] > distinct);
    }
    // The steps, and so their errors, can repeat only after several returns.
    const auto shortest = static_cast<int>(
        std::ranges::find_if(gaps, [&](double each) { return each <= std::max(noise, tight); }) -
        gaps.begin());
    return clear ? Recurrence{shortest, 0, false} : Recurrence{0, period, true};
  }
  const double least = std::ranges::min(gaps);
  if (least < near_gap) {
    const auto best = std::ranges::find_if(
        gaps, [&](double value) { return value <= std::max(4 * least, noise); });
    find_trend(metric, points, static_cast<int>(best - gaps.begin()), noise, found);
  }
  return found;
}

std::vector<int> likely_periods(const SectionMetric& metric, const SectionPoints& points,
                                int candidate) {
  std::vector<int> periods;
  for (int divisor = 1; divisor <= candidate; ++divisor) {
    if (candidate % divisor == 0 && (divisor == 1 || divisor == candidate ||
                                     final_gap(metric, points, divisor) < 4 * near_gap)) {
      periods.push_back(divisor);
    }
  }
  return periods;
}

}  // namespace chaosweep
