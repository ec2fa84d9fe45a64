#include "analysis/continuation/branch.hpp"

namespace chaosweep {
namespace {

/// Applies `use` to all the fields, in their order in the journal.
template <class Sample, class Use>
void for_fields(Sample& sample, const Use& use) {
  use(sample.place[0], sample.place[1], sample.period, sample.unstable, sample.time, sample.points,
      sample.low, sample.high, sample.turns, sample.scales, sample.path.time, sample.path.times,
      sample.path.states);
}

template <class AnyStart, class Use>
void for_start_fields(AnyStart& start, const Use& use) {
  auto& solution = start.solution;
  use(start.kind, start.line, start.tangent, start.place, solution.kind,
      solution.initial.parameters, solution.initial.bound, solution.values, solution.periods,
      solution.phases, solution.steps);
  for_fields(start.sample, use);
}

void rotate_towards(const StateSpace& space, BranchSample& sample, const BranchSample& before) {
  const auto distance = [&](int k) {
    return space.distance(sample.point(k), before.point(0), sample.scales.data());
  };
  int nearest = 0;
  for (int k = 1; k < sample.returns() && before.returns() > 0; ++k) {
    nearest = distance(k) < distance(nearest) ? k : nearest;
  }
  std::rotate(sample.points.begin(), sample.points.begin() + nearest * space.states(),
              sample.points.end());
}

}  // namespace

std::span<const std::string_view> special_kind_names() {
  static constexpr auto names =
      std::to_array<std::string_view>({"fold", "period_doubling", "torus", "branch_point", "hopf"});
  return names;
}

std::span<const std::string_view> ending_names() {
  static constexpr auto names =
      std::to_array<std::string_view>({"range", "known_branch", "growing_period", "no_convergence",
                                       "grazing", "unbounded", "continuum"});
  return names;
}

Critical critical_of(SpecialKind kind) {
  if (kind == SpecialKind::torus || kind == SpecialKind::hopf) {
    return Critical::pair;
  }
  return kind == SpecialKind::period_doubling ? Critical::doubling : Critical::steady;
}

std::optional<BranchSample> sample_of(Shooting& shooting, const Plane& plane, const Solved& solved,
                                      const Scales& scales, const BranchSample* before) {
  constexpr double turn = 2 * std::numbers::pi;
  const Solution& solution = solved.solution;
  const StateSpace& space = shooting.field().space();
  const std::optional<StateRanges> ranges = shooting.ranges(solution);
  if (!ranges) {
    return std::nullopt;
  }
  BranchSample sample{plane.place_of(solution.initial),
                      0,
                      solved.stability.unstable(),
                      solution.time(),
                      section_points_of(shooting, solution),
                      ranges->low,
                      ranges->high,
                      {},
                      scales,
                      path_of(shooting.model(), solved)};
  sample.period = solution.kind == Solution::Kind::rest ? 0 : std::max(sample.returns(), 1);
  for (int i = 0; i < space.states(); ++i) {
    if (space.is_angle(i)) {
      const bool rotates =
          sample.turns.emplace_back(std::floor(ranges->advance[i] / turn + 0.5)) != 0;
      const double whole = turn * std::floor((sample.low[i] + sample.high[i]) / (2 * turn) + 0.5);
      sample.low[i] = rotates ? -turn / 2 : sample.low[i] - whole;
      sample.high[i] = rotates ? turn / 2 : sample.high[i] - whole;
      if (plane.problem().model.is_map()) {
        // Its angles jump, so how far they reach depends on which turn each iterate is counted in.
        sample.low[i] = sample.high[i] = std::nan("");
      }
    } else if (space.is_circular(i)) {
      sample.low[i] = sample.high[i] = std::nan("");
    }
  }
  if (before != nullptr) {
    rotate_towards(space, sample, *before);
  }
  return sample;
}

void write_starts(Bytes& out, const std::vector<Start>& starts) {
  put<std::uint64_t>(out, starts.size());
  for (const Start& start : starts) {
    for_start_fields(start, [&](const auto&... fields) { put_all(out, fields...); });
  }
}

std::vector<Start> read_starts(ByteReader& in, const Problem& problem) {
  std::uint64_t count = 0;
  in.get(count);
  std::vector<Start> starts;
  while (starts.size() < count) {
    Start& start = starts.emplace_back();
    for_start_fields(start, [&](auto&... fields) { in.get_all(fields...); });
    problem.derive_from_parameters(start.solution.initial);
  }
  return starts;
}

void write_branch(Bytes& out, const Branch& branch) {
  put_all(out, branch.line, branch.kind, branch.ends[0], branch.ends[1],
          std::uint64_t{branch.samples.size()});
  for (const BranchSample& sample : branch.samples) {
    for_fields(sample, [&](const auto&... fields) { put_all(out, fields...); });
  }
  write_starts(out, branch.specials);
  write_starts(out, branch.seeds);
}

Branch read_branch(ByteReader& in, const Problem& problem) {
  Branch branch;
  std::uint64_t count = 0;
  in.get_all(branch.line, branch.kind, branch.ends[0], branch.ends[1], count);
  while (branch.samples.size() < count) {
    for_fields(branch.samples.emplace_back(), [&](auto&... fields) { in.get_all(fields...); });
  }
  branch.specials = read_starts(in, problem);
  branch.seeds = read_starts(in, problem);
  return branch;
}

}  // namespace chaosweep
