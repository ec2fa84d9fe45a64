#include "analysis/continuation/follow_curve.hpp"

#include "analysis/continuation/trail.hpp"

namespace chaosweep {
namespace {

/// Unit directions on the surface, and the rate of the test function along the second.
struct Heading {
  std::array<Vector, 2> directions;
  double slope;

  Vector& along() { return directions[0]; }
  Vector& across() { return directions[1]; }
};

/// From differences just beside the special point, where the surface is regular.
std::optional<Heading> first_heading(Corrector& corrector, const Start& start, int axis) {
  const Critical critical = critical_of(start.kind);
  Vector on_line = start.tangent;
  on_line.insert(on_line.end() - axis, 0);
  std::array normals{corrector.normalised(on_line), corrector.unit(1 - axis)};
  const auto beside_by = [&](double length) {
    return corrector.correct(corrector.moved(start.solution, normals[0], length), normals);
  };
  double offset = 1e-4;
  std::optional<Solved> base = beside_by(offset);
  // In a narrow window a multiplier changes by much more than 1 in that length.
  while (offset > 1e-8 && (!base || (!base->stability.at_rest &&
                                     !(std::abs(base->stability.test(critical)) < 0.01)))) {
    base = beside_by(offset /= 10);
  }
  const std::optional<Vector> off_line =
      base ? corrector.tangent(*base, normals, {0, 1}) : std::nullopt;
  if (!off_line) {
    return std::nullopt;
  }
  normals[1] = corrector.normalised(*off_line);
  std::array<double, 2> slopes{};
  for (std::size_t k = 0; k < 2; ++k) {
    const std::optional<Solved> beside =
        corrector.correct(corrector.moved(base->solution, normals[k], offset / 10), normals);
    slopes[k] =
        beside ? (beside->stability.test(critical) - base->stability.test(critical)) / (offset / 10)
               : std::nan("");
  }
  Heading heading{{Vector(on_line.size()), Vector(on_line.size())},
                  modulus({slopes[0], slopes[1]})};
  for (std::size_t k = 0; k < 2; ++k) {
    add_multiple(heading.along(), (k == 0 ? -slopes[1] : slopes[0]) / heading.slope, normals[k]);
    add_multiple(heading.across(), slopes[k] / heading.slope, normals[k]);
  }
  return heading.slope > 0 ? std::optional(heading) : std::nullopt;
}

/// Follows one half of a curve.
class CurveFollower {
 public:
  CurveFollower(Corrector& corrector, Trail& trail, const Start& start, Solved first,
                Heading heading)
      : corrector_(corrector),
        trail_(trail),
        half_{start.line, start.kind},
        here_(std::move(first)),
        heading_(std::move(heading)) {
    corrector.measure(here_.solution);
    trail.begin(start.sample);
  }

  Branch follow() {
    while (!ending_) {
      if (step_ < 10 * corner_step) {
        ending_ = trail_.failure(here_.solution);
      } else if (!try_step()) {
        step_ *= step_cut;
      }
    }
    half_.samples = trail_.half();
    half_.ends[1] = *ending_;
    return std::move(half_);
  }

 private:
  struct Zero {
    Solution solution;
    int unstable;
    Heading heading;
  };

  double test(const Solved& solved) const { return solved.stability.test(critical_of(half_.kind)); }

  /// The secant method. Each trial aims a little past the zero, where a branch point is singular,
  /// and the last two are interpolated.
  std::optional<Zero> find_zero(const Solution& guess, Heading heading) {
    constexpr int most_trials = 8;
    // In a narrow window a multiplier changes fast, and is linear only over a small change.
    const double past =
        std::min(std::max(2e-3 * step_, 2e-6),
                 here_.stability.at_rest ? HUGE_VAL : 3e-4 / std::abs(heading.slope));
    const std::array normals = heading.directions;
    std::optional<Solved> last =
        corrector_.correct(corrector_.moved(guess, heading.across(), 5 * past), normals);
    for (int trial = 0; last && trial < most_trials; ++trial) {
      const double needed = -test(*last) / heading.slope;
      const double shift = needed + std::copysign(past, needed);
      std::optional<Solved> next =
          std::abs(needed) < step_ / 2
              ? corrector_.correct(corrector_.moved(last->solution, heading.across(), shift),
                                   normals)
              : std::nullopt;
      if (!next || !((test(*next) - test(*last)) / shift * heading.slope > 0)) {
        return std::nullopt;
      }
      heading.slope = (test(*next) - test(*last)) / shift;
      if (trial == 0) {
        heading.across().assign(heading.across().size(), 0);
        add_multiple(heading.across(), 1 / shift,
                     corrector_.difference(next->solution, last->solution));
      }
      if (std::abs(shift) < 4 * past && test(*next) * test(*last) <= 0) {
        return Zero{corrector_.between(last->solution, next->solution,
                                       test(*last) / (test(*last) - test(*next))),
                    std::min(last->stability.unstable(), next->stability.unstable()),
                    std::move(heading)};
      }
      last = std::move(next);
    }
    return std::nullopt;
  }

  /// Returns false if the step must be shorter.
  bool try_step() {
    const auto [guess, length, edge] = corrector_.predict(here_.solution, heading_.along(), step_);
    if (edge >= 0 && length < 10 * corner_step) {
      ending_ = Ending::range;
      return true;
    }
    step_ = length;
    Heading heading = heading_;
    if (edge >= 0) {
      const std::size_t held = guess.values.size() + edge;
      add_multiple(heading.across(), -heading.across()[held] / heading.along()[held],
                   heading_.along());
      heading.across()[held] = 0;
      heading.along() = corrector_.unit(edge);
      rescale(heading);
    }
    std::optional<Zero> zero = find_zero(guess, std::move(heading));
    std::optional<Solved> next = zero && corrector_.margin(zero->solution) >= 0
                                     ? corrector_.evaluate(zero->solution)
                                     : std::nullopt;
    if (!next || next->linearisation.system.residual() > 1e-6 ||
        trail_.grazes(here_, *next, step_)) {
      return false;
    }
    const Vector chord =
        corrector_.normalised(corrector_.difference(next->solution, here_.solution));
    if (trail_.collapse(here_.solution, next->solution, step_)) {
      ending_ = step_ > first_step ? std::nullopt : std::optional(Ending::known_branch);
      return ending_.has_value();
    }
    // The chord turns by half as much as the tangent.
    const double cosine = 1 - 4 * (1 - corrector_.dot(chord, heading_.along()));
    if (cosine < least_cosine) {
      return false;
    }
    zero->heading.along() = chord;
    add_multiple(zero->heading.along(), -0.45, heading_.along());
    heading_ = std::move(zero->heading);
    here_ = std::move(*next);
    step_ = step_after(step_, cosine);
    ending_ = trail_.add(here_, zero->unstable) ? trail_.ending() : Ending::no_convergence;
    ending_ = ending_ || edge < 0 ? ending_ : Ending::range;
    corrector_.adapt(here_, heading_.directions);
    heading_.along() = corrector_.normalised(heading_.along());
    add_multiple(heading_.across(), -corrector_.dot(heading_.across(), heading_.along()),
                 heading_.along());
    rescale(heading_);
    return true;
  }

  void rescale(Heading& heading) const {
    heading.slope /= corrector_.length(heading.across());
    heading.across() = corrector_.normalised(heading.across());
  }

  Corrector& corrector_;
  Trail& trail_;
  Branch half_;
  Solved here_;
  Heading heading_;
  double step_ = first_step;
  std::optional<Ending> ending_;
};

}  // namespace

Branch follow_curve(Shooting& shooting, const Plane& plane, const Start& start, const Scales& floor,
                    const Atlas& known) {
  Corrector corrector(shooting, plane, {0, 1}, floor);
  corrector.measure(start.solution);
  const std::optional<Solved> first = corrector.evaluate(start.solution);
  std::optional<Heading> heading =
      first ? first_heading(corrector, start, plane.lines()[start.line].axis) : std::nullopt;
  if (!heading) {
    return {
        start.line, start.kind, {start.sample}, {Ending::no_convergence, Ending::no_convergence}};
  }
  Trail trail(corrector, known, 0);
  Branch forward = CurveFollower(corrector, trail, start, *first, *heading).follow();
  std::ranges::transform(heading->along(), heading->along().begin(), std::negate());
  Branch whole = CurveFollower(corrector, trail, start, *first, *heading).follow();
  join_halves(whole, std::move(forward));
  return whole;
}

}  // namespace chaosweep
