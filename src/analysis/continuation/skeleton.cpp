#include "analysis/continuation/skeleton.hpp"

#include <bit>
#include <utility>
#include "analysis/continuation/trail.hpp"

namespace chaosweep {
namespace {

/// More would keep more cores busy, but would follow more branches twice.
constexpr std::size_t starts_in_round = 16;

/// A quarter of the scale that the line's larger solutions have, so that steps stay long near 0. On
/// a logarithmic axis the solutions may span decades, and the smaller ones count.
Scales floor_of(const std::vector<Start>& seeds, int line, bool logarithmic) {
  const auto is_stable = [&](const Start& seed) {
    return seed.line == line && seed.sample.unstable == 0;
  };
  const bool has_stable = std::ranges::any_of(seeds, is_stable);
  std::vector<Vector> sizes;
  for (const Start& seed : seeds) {
    if (has_stable ? is_stable(seed) : seed.line == line) {
      sizes.resize(seed.sample.scales.size());
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        sizes[i].push_back(seed.sample.scales[i]);
      }
    }
  }
  Scales floor;
  for (Vector& own : sizes) {
    std::ranges::sort(own);
    floor.push_back(own[own.size() * (logarithmic ? 3 : 9) / 10] / 4);
  }
  return floor;
}

}  // namespace

Skeleton::Skeleton(const Plane& plane, const StateSpace& space, int max_period, int max_branches)
    : plane_(plane), max_period_(max_period), max_branches_(max_branches) {
  for (const Line& line : plane.lines()) {
    atlases_.emplace_back(plane, space, line.axis);
  }
  for (std::size_t kind = 1; kind <= special_kind_names().size(); ++kind) {
    curve_atlases_.try_emplace(static_cast<SpecialKind>(kind), plane, space, 0);
  }
}

void Skeleton::take_seeds(std::vector<Seeds> found) {
  for (Seeds& seeds : found) {
    std::ranges::move(seeds.starts, std::back_inserter(pending_));
    not_isolated_ += seeds.not_isolated;
  }
  for (const Line& line : plane_.lines()) {
    floors_.push_back(
        floor_of(pending_, static_cast<int>(floors_.size()), plane_.axes()[line.axis].logarithmic));
  }
}

bool Skeleton::trim(Branch& branch, const Atlas& atlas) {
  // A stretch shorter than this between known ones is only a poor match.
  constexpr double least_length = 0.05;
  std::vector<BranchSample>& samples = branch.samples;
  const int count = static_cast<int>(samples.size());
  std::vector<Atlas::Match> matches(count);
  for (int i = 1; i < count; ++i) {
    matches[i] = atlas.match(samples[i], &samples[i - 1]);
  }
  const bool mostly_known = 3 * (std::ranges::count(matches, Atlas::Match::none) - 1) <= count;
  std::vector<char> known(count);
  for (int i = 1, run = 0, loose = 0; i < count; ++i) {
    run = matches[i] != Atlas::Match::none ? run + 1 : 0;
    loose = run > 0 ? loose + (matches[i] == Atlas::Match::loose_end ? 1 : 0) : 0;
    if (run >= std::min(meeting_chords, (count + 1) / 2) &&
        (mostly_known || loose > 0 || count <= 6 * meeting_chords)) {
      std::fill_n(&known[i - run + 1], run, 1);
    }
  }
  if (std::ranges::count(known, 1) == 0) {
    return count > 1 || !atlas.has(samples[0]);
  }
  std::tuple<double, int, int> best{0, 0, 0};
  double length = 0;
  for (int first = 0, i = 1; i < count; ++i) {
    length = known[i] != 0 ? 0 : length + atlas.distance(samples[i - 1], samples[i]);
    first = known[i] != 0 ? i : first;
    best = std::max(best, {length, first, i});
  }
  if (std::get<0>(best) < least_length) {
    return false;
  }
  const int first = std::get<1>(best);
  const int last = std::min(std::get<2>(best) + 1, count - 1);
  branch.ends = {first > 0 ? Ending::known_branch : branch.ends[0],
                 last < count - 1 ? Ending::known_branch : branch.ends[1]};
  samples = {samples.begin() + first, samples.begin() + last + 1};
  std::erase_if(branch.specials, [&](const Start& special) {
    return special.place < first || special.place > last;
  });
  for (Start& special : branch.specials) {
    special.place -= first;
  }
  return true;
}

void Skeleton::take(Branch branch, const Start& from) {
  Atlas& atlas = follows_curves_ ? curve_atlases_.at(branch.kind) : atlases_[branch.line];
  if (is_known(from) || !trim(branch, atlas)) {
    return;
  }
  if (!has_room(from)) {
    ++left_out_;
    return;
  }
  Branch& listed = (follows_curves_ ? curves_ : branches_).emplace_back(std::move(branch));
  listed_[plane_.lines()[listed.line].axis] += follows_curves_ ? 0 : 1;
  atlas.add(listed);
  for (Start& special : std::exchange(listed.specials, {})) {
    list_special(std::move(special));
  }
  std::ranges::move(std::exchange(listed.seeds, {}), std::back_inserter(pending_));
}

/// Both branches through a branch point find it, and so do the two ends of a closed branch.
void Skeleton::list_special(Start special) {
  const auto is_same = [&](const Special& other) {
    return other.start.line == special.line && other.start.kind == special.kind &&
           other.start.sample.period == special.sample.period &&
           atlases_[special.line].distance(other.start.sample, special.sample) <
               (special.kind == SpecialKind::branch_point ? 2e-3 : 1e-5);
  };
  if (std::ranges::any_of(specials_, is_same)) {
    return;
  }
  const int periods = special.solution.periods;
  const bool doubles =
      special.kind == SpecialKind::period_doubling &&
      2 * std::min(special.sample.period, periods > 0 ? periods : special.sample.period) <=
          max_period_;
  if (doubles || special.kind == SpecialKind::branch_point || special.kind == SpecialKind::hopf) {
    pending_.push_back(special);
  }
  specials_.push_back({std::move(special), static_cast<int>(branches_.size()) - 1});
}

int Skeleton::period_from(const Start& start) const {
  return follows_curves_
             ? start.sample.period
             : (start.kind == SpecialKind::hopf
                    ? 1
                    : start.sample.period * (start.kind == SpecialKind::period_doubling ? 2 : 1));
}

std::vector<const Start*> Skeleton::twins_of(const Start& special) const {
  const int axis = plane_.lines()[special.line].axis;
  const double value = special.sample.place[axis];
  std::vector<const Start*> twins;
  for (const auto& [other, branch] : specials_) {
    if (other.line == special.line && other.kind == special.kind &&
        other.sample.period == special.sample.period &&
        std::abs(other.sample.place[axis] - value) < 1e-7 * plane_.axes()[axis].scale(value)) {
      twins.push_back(&other);
    }
  }
  return twins;
}

bool Skeleton::is_known(const Start& start) const {
  if (follows_curves_) {
    return std::ranges::any_of(twins_of(start), [&](const Start* twin) {
      return curve_atlas(start.kind).has(twin->sample);
    });
  }
  return start.kind == SpecialKind::none && atlases_[start.line].has(start.sample);
}

bool Skeleton::has_room(const Start& start) const {
  return (follows_curves_ ? static_cast<int>(curves_.size())
                          : listed_[plane_.lines()[start.line].axis]) < max_branches_;
}

/// A start waits while another of the round may lead to its branch or its curve.
bool Skeleton::joins_round(const Start& start) const {
  return std::ranges::none_of(round_, [&](const Start& other) {
    const int period = period_from(start);
    const int own = period_from(other);
    if (follows_curves_) {
      return other.kind == start.kind && own == period && other.line != start.line;
    }
    // So that `max_branches` cannot leave out the other's doubling for a longer period.
    if (period > 2 * std::max(own, 1)) {
      return true;
    }
    const bool descends =
        start.sample.unstable == 0 && period > own &&
        (own == 0 ? period == 1
                  : period % own == 0 && std::has_single_bit(static_cast<unsigned>(period / own)));
    // The cycles of one Hopf point often end at another, unless that is its mirror image.
    if (start.kind == SpecialKind::hopf && other.kind == start.kind) {
      return other.line == start.line &&
             std::ranges::count(twins_of(start), other.sample.place,
                                [](const Start* twin) { return twin->sample.place; }) == 0;
    }
    return start.kind == SpecialKind::none && other.line == start.line &&
           (descends || (own == period && other.sample.place != start.sample.place));
  });
}

void Skeleton::plan_round() {
  round_.clear();
  // What bounds a stable solution comes first, and then the short periods.
  std::ranges::stable_sort(pending_, {}, [&](const Start& start) {
    return std::tuple(start.sample.unstable > 0, period_from(start),
                      start.kind == SpecialKind::none);
  });
  std::vector<Start> waiting;
  for (Start& start : pending_) {
    const bool open =
        round_.size() < starts_in_round &&
        (round_.empty() || (round_[0].sample.unstable > 0) == (start.sample.unstable > 0));
    if (open && is_known(start)) {
      continue;
    }
    if (open && !has_room(start)) {
      ++left_out_;
    } else {
      (open && joins_round(start) ? round_ : waiting).push_back(std::move(start));
    }
  }
  pending_ = std::move(waiting);
  if (round_.empty() && !follows_curves_ && plane_.axes().size() > 1) {
    follows_curves_ = true;
    for (const Special& special : specials_) {
      if (twins_of(special.start)[0] == &special.start) {
        pending_.push_back(special.start);
      }
    }
    plan_round();
  }
}

}  // namespace chaosweep
