#include "analysis/continuation/atlas.hpp"

#include <numeric>

namespace chaosweep {
namespace {

constexpr int atlas_cells = 256;
/// A branch turns by so little in a step that it stays within this part of its chord's length from
/// it.
constexpr double sagitta = 0.08;
constexpr double same_solution = 1e-6;

double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double shifted_distance(const StateSpace& space, const BranchSample& a, const BranchSample& b,
                        int shift) {
  double largest = 0;
  for (int k = 0; k < a.returns(); ++k) {
    largest = std::max(largest, space.distance(a.point(k), b.point(k + shift), a.scales.data()));
  }
  return largest;
}

}  // namespace

double repetition_gap(const StateSpace& space, const BranchSample& sample, int returns) {
  return shifted_distance(space, sample, sample, returns);
}

bool is_repetition(const StateSpace& space, const BranchSample& sample) {
  for (int shift = 1; 2 * shift <= sample.returns(); ++shift) {
    if (repetition_gap(space, sample, shift) < 1e-5) {
      return true;
    }
  }
  return false;
}

Atlas::Atlas(const Plane& plane, const StateSpace& space, int axis)
    : plane_(plane), space_(space), axis_(axis), cells_(atlas_cells) {}

int Atlas::cell_of(const Place& place) const {
  return static_cast<int>(std::clamp(plane_.axes()[axis_].fraction(place[axis_]) * atlas_cells, 0.0,
                                     atlas_cells - 1.0));
}

Vector Atlas::gap(const BranchSample& a, const BranchSample& b, const BranchSample& unit,
                  bool with_points) const {
  Vector gap;
  gap.reserve(3 + 2 * a.low.size() + a.points.size());
  for (std::size_t k = 0; k < plane_.axes().size(); ++k) {
    gap.push_back((b.place[k] - a.place[k]) / plane_.axes()[k].scale(unit.place[k]));
  }
  gap.push_back(unit.time > 0 ? (b.time - a.time) / unit.time : 0);
  for (int i = 0; i < space_.states(); ++i) {
    for (const double change : {b.low[i] - a.low[i], b.high[i] - a.high[i]}) {
      gap.push_back(std::isnan(change)
                        ? 0
                        : (space_.is_angle(i) ? StateSpace::shortest_turn(change) : change) /
                              unit.scales[i]);
    }
  }
  if (!with_points) {
    return gap;
  }
  std::pair<double, int> best{HUGE_VAL, 0};
  for (int shift = 0; shift < a.returns(); ++shift) {
    best = std::min(best, {shifted_distance(space_, a, b, shift), shift});
  }
  for (int k = 0; k < a.returns(); ++k) {
    for (int i = 0; i < space_.states(); ++i) {
      gap.push_back(space_.difference(i, b.point(k + best.second), a.point(k), unit.scales.data()));
    }
  }
  return gap;
}

double Atlas::distance(const BranchSample& a, const BranchSample& b) const {
  const Vector between = gap(a, b, a, a.returns() == b.returns());
  return (a.period == 0) == (b.period == 0) ? std::sqrt(inner(between, between)) : HUGE_VAL;
}

void Atlas::add(const Branch& branch) {
  // Steps shrink before a branch is given up, so its last stretch counts by its length.
  constexpr double loose_length = 0.2;
  const std::vector<BranchSample>& samples = branch.samples;
  Vector reached{0};
  for (std::size_t i = 1; i < samples.size(); ++i) {
    reached.push_back(reached.back() + distance(samples[i - 1], samples[i]));
  }
  const auto is_loose = [&](int side, double gap) {
    return gap < loose_length && (branch.ends[side] == Ending::no_convergence ||
                                  branch.ends[side] == Ending::known_branch);
  };
  for (std::size_t i = samples.size() > 1 ? 1 : 0; i < samples.size(); ++i) {
    const std::size_t before = i > 0 ? i - 1 : 0;
    add(samples[before], samples[i],
        is_loose(0, reached[before]) || is_loose(1, reached.back() - reached[i]) ? Match::loose_end
                                                                                 : Match::chord);
  }
}

void Atlas::add(const BranchSample& a, const BranchSample& b, Match match) {
  const auto [first, last] = std::minmax({cell_of(a.place), cell_of(b.place)});
  const Chord chord{&a, &b, distance(a, b), match};
  for (int cell = std::max(first - 1, 0); cell <= std::min(last + 1, atlas_cells - 1); ++cell) {
    cells_[cell].push_back(chord);
  }
}

bool Atlas::lies_on(const Chord& chord, const BranchSample& sample,
                    const BranchSample* before) const {
  const BranchSample& a = *chord.a;
  const BranchSample& b = *chord.b;
  if ((sample.period != a.period && sample.period != b.period) ||
      (sample.unstable != a.unstable && sample.unstable != b.unstable)) {
    return false;
  }
  for (std::size_t k = 0; k < plane_.axes().size(); ++k) {
    const auto [low, high] = std::minmax(a.place[k], b.place[k]);
    const double reach = (sagitta * chord.length + same_solution) * plane_.axes()[k].scale(low);
    if (sample.place[k] < low - reach || sample.place[k] > high + reach) {
      return false;
    }
  }
  if (sample.turns != b.turns && !plane_.problem().model.is_map()) {
    return false;
  }
  const bool same_returns = a.returns() == b.returns() && a.returns() == sample.returns() &&
                            (before == nullptr || before->returns() == a.returns());
  // The test without the section points is the quicker, and rules out most chords.
  for (const bool with_points : {false, true}) {
    const Vector along = gap(a, b, a, with_points);
    Vector off = gap(a, sample, a, with_points);
    const double square = inner(along, along);
    const double fraction = square > 0 ? inner(off, along) / square : 0;
    add_multiple(off, -std::clamp(fraction, 0.0, 1.0), along);
    if (!(std::sqrt(inner(off, off)) <= sagitta * chord.length + same_solution)) {
      return false;
    }
    if (with_points || !same_returns) {
      if (before == nullptr) {
        return true;
      }
      Vector own = gap(a, sample, a, with_points);
      add_multiple(own, -1, gap(a, *before, a, with_points));
      return std::abs(fraction - 0.5) < 0.5001 &&
             std::abs(inner(own, along)) >= 0.9 * std::sqrt(inner(own, own) * square);
    }
  }
  return false;
}

Atlas::Match Atlas::match(const BranchSample& sample, const BranchSample* before) const {
  const std::vector<Chord>& chords = cells_[cell_of(sample.place)];
  const auto found = std::ranges::find_if(
      chords, [&](const Chord& chord) { return lies_on(chord, sample, before); });
  return found == chords.end() ? Match::none : found->match;
}

bool Atlas::has_stable(const Place& place, int period, const Vector& point) const {
  // An orbit that converges slowly may end this far from its cycle.
  constexpr double slack = 0.03;
  return std::ranges::any_of(cells_[cell_of(place)], [&](const Chord& chord) {
    const auto [low, high] = std::minmax(chord.a->place[axis_], chord.b->place[axis_]);
    const auto passes = [&](const BranchSample* end) {
      bool near = point.empty();
      for (int k = 0; k < end->returns() && !near; ++k) {
        near = true;
        for (int i = 0; i < space_.states(); ++i) {
          // A clock's period may differ between the two.
          near = near && ((space_.is_circular(i) && !space_.is_angle(i)) ||
                          std::abs(space_.difference(i, end->point(k), point.data(),
                                                     end->scales.data())) <= chord.length + slack);
        }
      }
      // Angles that turn together make a cycle of period 1, though their differences are at rest.
      return near && (end->period == period || (end->period == 0 && period == 1));
    };
    return chord.a->unstable + chord.b->unstable == 0 && place[axis_] >= low &&
           place[axis_] <= high && (passes(chord.a) || passes(chord.b));
  });
}

}  // namespace chaosweep
