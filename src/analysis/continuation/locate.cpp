#include "analysis/continuation/locate.hpp"

namespace chaosweep {

/// Newton's method is singular at a branch point. So solutions are computed only on either side of
/// the estimated zero, and the last two are interpolated.
std::optional<Located> locate(Corrector& corrector, Solved low, Solved high,
                              const std::function<double(const Stability&)>& function) {
  constexpr int most_rounds = 60;
  const auto chord = [&] { return corrector.difference(high.solution, low.solution); };
  const auto rise = [&] { return std::abs(function(high.stability) - function(low.stability)); };
  const auto zero = [&] { return std::abs(function(low.stability)) / rise(); };
  const double first_width = corrector.length(chord());
  const double first_rise = rise();
  Vector tangent = corrector.normalised(chord());
  const auto narrow = [&](double fraction) {
    const Solution guess = corrector.between(low.solution, high.solution, fraction);
    std::optional<Solved> inner = corrector.correct(guess, {&tangent, 1});
    if (!inner || corrector.length(corrector.difference(inner->solution, guess)) >
                      0.2 * corrector.length(chord()) + 1e-7) {
      return false;
    }
    ((function(inner->stability) < 0) == (function(low.stability) < 0) ? low : high) =
        std::move(*inner);
    return true;
  };
  for (int round = 0; round < most_rounds && rise() > 3e-4 * first_rise; ++round) {
    const double width = corrector.length(chord());
    tangent = width > 1e-3 * first_width ? corrector.normalised(chord()) : tangent;
    // The side with more to gain comes first.
    const double reach = (zero() < 0.5 ? 0.006 : -0.006);
    if (width < 1e-11 || !narrow(zero() + reach)) {
      break;
    }
    const double inner = zero() - reach * width / corrector.length(chord());
    if ((inner > 0 && inner < 1 && !narrow(inner)) ||
        (corrector.length(chord()) > width / 3 && !narrow(0.5))) {
      break;
    }
  }
  std::optional<Solved> solved =
      rise() < 0.02 * first_rise
          ? corrector.evaluate(corrector.between(low.solution, high.solution, zero()))
          : std::nullopt;
  if (!solved || solved->linearisation.system.residual() > 1e-6) {
    return std::nullopt;
  }
  return Located{std::move(*solved), std::move(tangent),
                 std::min(low.stability.unstable(), high.stability.unstable())};
}

}  // namespace chaosweep
