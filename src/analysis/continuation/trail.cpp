#include "analysis/continuation/trail.hpp"

#include <numeric>
#include <utility>

namespace chaosweep {
namespace {

constexpr int most_samples = 4000;
/// A branch passes through a fold or a branch point in fewer samples than this.
constexpr int continuum_samples = 8;

/// The least speed at a node, in ranges of the states per turn. It falls to 0 towards a homoclinic
/// orbit. In a canard explosion the parameter stalls too, but the slow states keep moving.
double least_speed(const Solved& solved, const BranchSample& sample) {
  const Vector& flows = solved.linearisation.flows;
  const std::size_t size = sample.low.size();
  double least = HUGE_VAL;
  for (std::size_t first = 0; first < flows.size(); first += size) {
    double speed = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double range = sample.high[i] - sample.low[i] + 1e-8 * sample.scales[i];
      speed = std::max(speed, std::abs(flows[first + i]) * sample.time /
                                  (std::isnan(range) ? sample.scales[i] : range));
    }
    least = std::min(least, speed);
  }
  return least;
}

/// Whether a small vector has become 0, or points the opposite way.
bool pass_through_zero(const Vector& a, const Vector& b, double step) {
  return largest_entry(a) < 20 * step &&
         (std::inner_product(a.begin(), a.end(), b.begin(), 0.0) < 0 ||
          largest_entry(b) < 1e-3 * largest_entry(a));
}

}  // namespace

double step_after(double step, double cosine) {
  constexpr double wanted_angle = 0.13;
  const double angle = std::sqrt(std::max(2 * (1 - cosine), 1e-6));
  return std::min(step * std::clamp(wanted_angle / angle, 0.6, 1.9), longest_step_along);
}

Trail::Trail(Corrector& corrector, const Atlas& known, int axis)
    : corrector_(corrector),
      known_(known),
      own_(corrector.plane(), corrector.shooting().field().space(), axis) {}

void Trail::begin(BranchSample first) {
  first_ = std::ssize(samples_);
  samples_.push_back(std::move(first));
  end_ = first_ + 1;
  on_known_ = on_own_ = on_continuum_ = 0;
  reset_changes_ = corrector_.reset_changes();
  grazed_at_ = -1;
}

bool Trail::add(const Solved& solved, std::optional<int> unstable) {
  std::optional<BranchSample> sample = sample_of(corrector_.shooting(), corrector_.plane(), solved,
                                                 corrector_.state_scales(), &last());
  if (!sample) {
    return false;
  }
  sample->unstable = unstable.value_or(sample->unstable);
  const Atlas::Match match = known_.match(*sample, &last());
  const bool may_meet =
      on_known_ > 0 || size() <= 2 * meeting_chords || match == Atlas::Match::loose_end;
  on_known_ = match != Atlas::Match::none && may_meet ? on_known_ + 1 : 0;
  on_own_ = own_.match(*sample, &last()) != Atlas::Match::none ? on_own_ + 1 : 0;
  least_speed_ = least_speed(solved, *sample);
  on_continuum_ = solved.stability.is_isolated() ? 0 : on_continuum_ + 1;
  nearly_neutral_ =
      !solved.stability.at_rest && std::abs(solved.stability.test(Critical::steady)) < 1e-5;
  if (std::exchange(reset_changes_, corrector_.reset_changes()) != corrector_.reset_changes()) {
    grazed_at_ = size();
  }
  samples_.push_back(std::move(*sample));
  end_ = std::ssize(samples_);
  // The latest chord is left out, since a short step ends near it.
  if (size() > 2) {
    own_.add(samples_[end_ - 3], samples_[end_ - 2]);
  }
  return true;
}

double Trail::period_growth(double slope) const {
  if (size() < 2 || least_speed_ > 0.2) {
    return 0;
  }
  const BranchSample& before = samples_[end_ - 2];
  const double growth = last().time / before.time - 1;
  for (std::size_t k = 0; k < corrector_.plane().axes().size(); ++k) {
    if (!(std::abs(last().place[k] - before.place[k]) <
          slope * growth * corrector_.plane().axes()[k].scale(before.place[k]))) {
      return 0;
    }
  }
  return growth;
}

std::optional<Ending> Trail::ending() {
  if (on_own_ >= meeting_chords) {
    end_ -= on_own_ - 1;
    return Ending::known_branch;
  }
  if (on_known_ >= meeting_chords) {
    return Ending::known_branch;
  }
  if (on_continuum_ >= continuum_samples && is_branch()) {
    end_ -= on_continuum_ - 1;
    return Ending::continuum;
  }
  // An orbit that passes a saddle many times needs ever shorter steps, and is given up sooner.
  if (const double growth = period_growth(0.02);
      least_speed_ < 0.01 && (period_growth(1e-6) > 0 || (growth > 0 && growth < 4e-3))) {
    return Ending::growing_period;
  }
  for (std::size_t i = 0; i < last().scales.size(); ++i) {
    if (std::max(-last().low[i], last().high[i]) > 1e5 * corrector_.floor()[i] &&
        !corrector_.shooting().field().space().is_circular(static_cast<int>(i))) {
      return Ending::unbounded;
    }
  }
  return size() < most_samples ? std::nullopt : std::optional(Ending::no_convergence);
}

bool Trail::grazes(const Solved& from, const Solved& to, double step) {
  // An orbit that bounces until it sticks has as many impacts as rounding leaves it. Its steps are
  // short only where it no longer sticks, and grazes again and again.
  constexpr int chatter = 16;
  const auto [fewer, more] =
      std::minmax({from.linearisation.all_resets(), to.linearisation.all_resets()});
  const bool grazed = (fewer < chatter ? fewer != more : step < 1e-4) ||
                      !is_admissible(corrector_.shooting().field(), to.solution);
  grazed_at_ = grazed ? size() : grazed_at_;
  return grazed;
}

Ending Trail::failure(const Solution& last_solution) const {
  if ((grazed_at_ > 0 && own_.distance(samples_[first_ + grazed_at_ - 1], last()) < 0.01) ||
      reset_changes_ != corrector_.reset_changes()) {
    return Ending::grazing;
  }
  if (period_growth(0.02) > 0) {
    return Ending::growing_period;
  }
  if (std::max(-std::ranges::min(last().low), std::ranges::max(last().high)) >
      0.99 * last_solution.initial.bound) {
    return Ending::unbounded;
  }
  if (size() > 1 && corrector_.margin(last_solution) < 1e-5) {
    return Ending::range;
  }
  return nearly_neutral_ && is_branch() ? Ending::continuum : Ending::no_convergence;
}

std::optional<Solution> Trail::collapse(const Solution& from, const Solution& to,
                                        double step) const {
  Shooting& shooting = corrector_.shooting();
  const Scales& scales = corrector_.state_scales();
  const auto shape_of = [&](const Solution& solution) {
    const Vector turns = shooting.model().projection.turns(solution.initial);
    Vector shape(solution.nodes() * scales.size());
    for (int k = 0; k < solution.nodes(); ++k) {
      double* own = &shape[k * scales.size()];
      shooting.model().projection.subtract(solution.node(k), solution.node(0), turns, own);
      std::transform(own, own + scales.size(), scales.begin(), own, std::divides());
    }
    return shape;
  };
  if (from.kind == Solution::Kind::undriven &&
      pass_through_zero(shape_of(from), shape_of(to), step)) {
    return Solution{.initial = from.initial,
                    .values = {from.node(0), from.node(0) + from.states()}};
  }
  if (from.kind == Solution::Kind::rest || from.periods % 2 == 1 || last().returns() % 2 == 1 ||
      repetition_gap(shooting.field().space(), last(), last().returns() / 2) > 20 * step) {
    return std::nullopt;
  }
  const std::optional<Vector> before = shooting.half_turn_gap(from, scales);
  const std::optional<Vector> after = before && largest_entry(*before) < 20 * step
                                          ? shooting.half_turn_gap(to, scales)
                                          : std::nullopt;
  return after && pass_through_zero(*before, *after, step) ? std::optional(halved(from))
                                                           : std::nullopt;
}

void join_halves(Branch& backward, Branch forward) {
  const int middle = static_cast<int>(backward.samples.size()) - 1;
  std::ranges::reverse(backward.samples);
  std::ranges::reverse(backward.specials);
  for (Start& special : backward.specials) {
    special.place = middle - special.place;
  }
  for (Start& special : forward.specials) {
    special.place += middle;
    backward.specials.push_back(std::move(special));
  }
  std::move(forward.samples.begin() + 1, forward.samples.end(),
            std::back_inserter(backward.samples));
  std::ranges::move(forward.seeds, std::back_inserter(backward.seeds));
  backward.ends = {backward.ends[1], forward.ends[1]};
}

}  // namespace chaosweep
