#include "analysis/continuation/follow_branch.hpp"

#include "analysis/continuation/departure.hpp"
#include "analysis/continuation/locate.hpp"
#include "analysis/continuation/trail.hpp"

namespace chaosweep {
namespace {

constexpr std::array real_tests{Critical::steady, Critical::doubling};

/// So many corners close together mean that the tangent is lost in the errors.
constexpr int most_corners = 12;

/// Follows one half of a branch.
class BranchFollower {
 public:
  BranchFollower(Corrector& corrector, Trail& trail, const Start& start, const Departure& departure,
                 double sense)
      : corrector_(corrector),
        trail_(trail),
        half_{.line = start.line},
        here_(departure.solved),
        tangent_(departure.tangent.size()),
        splitting_(start.kind != SpecialKind::none) {
    add_multiple(tangent_, sense, departure.tangent);
    corrector.measure(here_.solution);
    trail.begin(departure.sample);
    if (!splitting_) {
      note_signs();
    }
  }

  Branch follow() {
    while (!ending_) {
      if (step_ < shortest_step || corners_ > most_corners) {
        ending_ = trail_.failure(here_.solution);
      } else if (!try_step()) {
        step_ *= step_cut;
        cautious_steps_ = 3;
      }
    }
    half_.samples = trail_.half();
    half_.ends = {Ending::known_branch, *ending_};
    std::erase_if(half_.specials,
                  [&](const Start& special) { return special.place >= std::ssize(half_.samples); });
    return std::move(half_);
  }

 private:
  struct Step {
    Solved next;
    Vector tangent;
    bool turned;  ///< The parameter has changed its direction.
  };
  struct Special {
    SpecialKind kind;
    Located located;
  };

  /// Returns false if the step must be shorter.
  bool try_step() {
    const auto [guess, length, edge] = corrector_.predict(here_.solution, tangent_, step_);
    if (edge >= 0 && length < 1e-12) {
      ending_ = Ending::range;
      return true;
    }
    step_ = length;
    const Vector normal = edge < 0 ? tangent_ : corrector_.unit(0);
    std::optional<Solved> next = corrector_.correct(guess, {&normal, 1});
    if (!next || corrector_.margin(next->solution) < 0 || trail_.grazes(here_, *next, step_)) {
      return false;
    }
    const Vector chord =
        corrector_.normalised(corrector_.difference(next->solution, here_.solution));
    const std::optional<Vector> tangent = corrector_.tangent(*next, {&chord, 1}, {1});
    if (!tangent) {
      return false;
    }
    Step step{std::move(*next), corrector_.normalised(*tangent),
              !splitting_ && tangent->back() * tangent_.back() < 0};
    if (const std::optional<Solution> parent =
            splitting_ ? std::nullopt
                       : trail_.collapse(here_.solution, step.next.solution, step_)) {
      return end_on(*parent);
    }
    // A new branch need not leave at right angles to the old one.
    const double cosine = std::min(corrector_.dot(step.tangent, splitting_ ? chord : tangent_),
                                   splitting_ ? 1 : corrector_.dot(chord, tangent_));
    // On a smooth branch the chord bisects the tangents. If not, the step has jumped to another.
    Vector bisector = step.tangent;
    add_multiple(bisector, 1, splitting_ ? step.tangent : tangent_);
    const bool smooth =
        cosine >= least_cosine &&
        (splitting_ || corrector_.dot(corrector_.normalised(bisector), chord) > 0.9995);
    if ((!smooth && step_ > corner_step) || (splitting_ && !is_near_origin(step, chord))) {
      return false;
    }
    std::vector<Special> specials;
    if (!splitting_ && !find_specials(step, specials) && step_ > corner_step) {
      return false;
    }
    corners_ = smooth ? (step_ > 100 * corner_step ? 0 : corners_) : corners_ + 1;
    accept(std::move(step), specials, cosine);
    ending_ = ending_ || edge < 0 ? ending_ : Ending::range;
    return true;
  }

  /// The first step of a new branch must not pass its first special point.
  bool is_near_origin(const Step& step, const Vector& chord) const {
    const Stability& stability = step.next.stability;
    return corrector_.dot(chord, tangent_) > 0.02 &&
           (stability.at_rest || std::abs(stability.test(Critical::steady)) < 0.2);
  }

  bool end_on(const Solution& parent) {
    if (step_ > first_step || std::abs(here_.stability.test(Critical::steady)) > 0.05) {
      return false;
    }
    offer_seed(parent);
    ending_ = Ending::known_branch;
    return true;
  }

  /// The branch that this one splits off from lies alone just beyond its turning point.
  void offer_seed(Solution guess) {
    constexpr double beyond = 1e-4;
    Vector onwards = corrector_.unit(0);
    onwards.back() *= tangent_.back() > 0 ? 1 : -1;
    guess.initial = corrector_.predict(here_.solution, onwards, beyond).solution.initial;
    Shooting& shooting = corrector_.shooting();
    const std::optional<Found> found =
        find_solution(shooting, std::move(guess), corrector_.floor());
    const std::optional<BranchSample> sample =
        found && found->stability.is_isolated()
            ? sample_of(shooting, corrector_.plane(), *found, found->scales)
            : std::nullopt;
    if (sample && !is_repetition(shooting.field().space(), *sample)) {
      half_.seeds.push_back({SpecialKind::none, half_.line, found->solution, *sample});
    }
  }

  bool changes_sign(const Stability& next, std::size_t test) const {
    return next.is_clear(real_tests[test]) && next.test(real_tests[test]) * signs_[test] < 0;
  }

  /// Returns false if the step holds more than one special point, or one that cannot be located.
  bool find_specials(const Step& step, std::vector<Special>& specials) {
    const Stability& before = here_.stability;
    const Stability& after = step.next.stability;
    const int change = std::abs(after.unstable() - before.unstable());
    const bool steady = changes_sign(after, 0);
    const bool doubling = changes_sign(after, 1);
    if (!steady && !doubling) {
      return change < 2 || ((change == 2 || step_ < 1e-4) && find_multiple(step, specials));
    }
    const bool pair = before.is_clear(Critical::pair) && after.is_clear(Critical::pair) &&
                      before.test(Critical::pair) * after.test(Critical::pair) < 0;
    if (((steady && doubling) || pair || change > 1) && step_ > 1e-4) {
      return false;
    }
    // In a canard explosion the parameter is constant within rounding, so its turn does not show.
    const double slope = std::max(std::abs(corrector_.dot(tangent_, corrector_.unit(0))),
                                  std::abs(corrector_.dot(step.tangent, corrector_.unit(0))));
    const SpecialKind kind = step.turned || turned_unclear_ || slope < 1e-8
                                 ? SpecialKind::fold
                                 : SpecialKind::branch_point;
    const bool found = (!steady || find_real(step, kind, specials)) &&
                       (!doubling || find_real(step, SpecialKind::period_doubling, specials));
    std::ranges::sort(specials, {}, [&](const Special& each) {
      return corrector_.length(corrector_.difference(each.located.solved.solution, here_.solution));
    });
    return found;
  }

  bool find_real(const Step& step, SpecialKind kind, std::vector<Special>& specials) {
    const auto test = [&](const Stability& stability) { return stability.test(critical_of(kind)); };
    // The step before may have ended on the special point itself.
    std::optional<Located> located =
        test(here_.stability) * test(step.next.stability) < 0
            ? locate(corrector_, here_, step.next, test)
            : Located{here_, tangent_,
                      std::min(here_.stability.unstable(), step.next.stability.unstable())};
    if (located) {
      specials.push_back({kind, std::move(*located)});
    }
    return located.has_value();
  }

  /// A complex pair has crossed, or in a symmetric model several equal real values.
  bool find_multiple(const Step& step, std::vector<Special>& specials) {
    const Stability& stable = here_.stability.unstable() < step.next.stability.unstable()
                                  ? here_.stability
                                  : step.next.stability;
    const int first = stable.unstable();
    // In a conservative model the stable side lies on the boundary.
    const double noise = stable.noise(stable.values[first]);
    const double level = stable.growth(stable.values[first]) < -noise ? 0 : noise;
    std::optional<Located> located =
        locate(corrector_, here_, step.next, [&](const Stability& stability) {
          return std::max(stability.growth(stability.values[first]),
                          stability.at_rest ? -HUGE_VAL : -1) -
                 level;
        });
    if (!located) {
      return false;
    }
    const Stability& there = located->solved.stability;
    const std::complex<double> value = there.values[first];
    const bool complex = std::abs(value.imag()) > 1e-6 * modulus(value) &&
                         std::abs(value.imag()) > 1e3 * there.noise(0);
    const SpecialKind real = there.at_rest || value.real() > 0 ? SpecialKind::branch_point
                                                               : SpecialKind::period_doubling;
    located->unstable = first;
    specials.push_back({complex ? (there.at_rest ? SpecialKind::hopf : SpecialKind::torus) : real,
                        std::move(*located)});
    return true;
  }

  void accept(Step step, const std::vector<Special>& specials, double cosine) {
    for (const auto& [kind, located] : specials) {
      if (trail_.add(located.solved, located.unstable)) {
        half_.specials.push_back({kind, half_.line, located.solved.solution, trail_.last(),
                                  located.tangent, trail_.size() - 1});
      }
    }
    const bool folds = std::ranges::count(specials, SpecialKind::fold, &Special::kind) > 0;
    if (step.turned && !folds && step_ > corner_step) {
      offer_seed(corrector_.between(here_.solution, step.next.solution,
                                    tangent_.back() / (tangent_.back() - step.tangent.back())));
    }
    turned_unclear_ = step.turned && !step.next.stability.is_clear(Critical::steady);
    const double wary = cautious_steps_-- > 0 ? 1.2 * step_ : HUGE_VAL;
    step_ = std::min({step_after(step_, cosine), wary,
                      splitting_ ? HUGE_VAL : step_to_zero(step.next.stability)});
    here_ = std::move(step.next);
    tangent_ = std::move(step.tangent);
    splitting_ = false;
    note_signs();
    ending_ = trail_.add(here_) ? trail_.ending() : Ending::no_convergence;
    corrector_.adapt(here_, {&tangent_, 1});
    tangent_ = corrector_.normalised(std::move(tangent_));
  }

  /// A test function that heads for 0 may cross it twice in a short stretch, as in a thin tongue of
  /// resonance. So a step goes only a little beyond its extrapolated zero.
  double step_to_zero(const Stability& next) const {
    double longest = HUGE_VAL;
    for (const Critical critical : {Critical::steady, Critical::doubling, Critical::pair}) {
      if (const double ratio = next.test(critical) / here_.stability.test(critical);
          ratio > 0 && ratio < 1 && next.is_clear(critical)) {
        longest = std::min(longest, std::max(1.6 * step_ * ratio / (1 - ratio),
                                             critical == Critical::steady ? 1e-3 : 2e-4));
      }
    }
    return longest;
  }

  void note_signs() {
    for (std::size_t test = 0; test < real_tests.size(); ++test) {
      if (here_.stability.is_clear(real_tests[test])) {
        signs_[test] = here_.stability.test(real_tests[test]) > 0 ? 1 : -1;
      }
    }
  }

  Corrector& corrector_;
  Trail& trail_;
  Branch half_;
  Solved here_;
  Vector tangent_;
  double step_ = first_step;
  int corners_ = 0;         ///< Since its steps were last of a usual length.
  int cautious_steps_ = 0;  ///< After a step has failed, so many grow only a little.
  bool splitting_;          ///< It is still at the special point from which it starts.
  /// The last step turned, and ended too near a fold to tell its side.
  bool turned_unclear_ = false;
  std::array<double, 2> signs_ = {};  ///< Of the real tests, when they were last clear.
  std::optional<Ending> ending_;
};

}  // namespace

Branch follow_branch(Shooting& shooting, const Plane& plane, const Start& start,
                     const Scales& floor, const Atlas& known) {
  const int axis = plane.lines()[start.line].axis;
  Corrector corrector(shooting, plane, {axis}, floor);
  const std::optional<Departure> departure = depart(corrector, start);
  if (!departure) {
    return {start.line,
            SpecialKind::none,
            {start.sample},
            {Ending::no_convergence, Ending::no_convergence}};
  }
  Trail trail(corrector, known, axis);
  Branch branch = BranchFollower(corrector, trail, start, *departure, 1).follow();
  if (start.kind != SpecialKind::none && branch.samples.size() > 1) {
    branch.samples[0].unstable = branch.samples[1].unstable;
  }
  // The other half of a doubling or of a Hopf point holds the same orbits, half a turn later.
  if (start.kind == SpecialKind::period_doubling || start.kind == SpecialKind::hopf) {
    return branch;
  }
  Branch whole = BranchFollower(corrector, trail, start, *departure, -1).follow();
  join_halves(whole, std::move(branch));
  return whole;
}

}  // namespace chaosweep
