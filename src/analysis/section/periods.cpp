#include "analysis/section/periods.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/section/cycles.hpp"
#include "analysis/section/recurrence.hpp"

namespace chaosweep {
namespace {

constexpr int first_extension = 256;
/// The extensions double up to this, and so add up to twice as many returns.
constexpr int last_extension = 8192;

Period settled(const Space& space, const Track& track, int length) {
  Period period{length, {}};
  for (std::size_t a = 0; a < space.angles().size(); ++a) {
    period.winding.push_back(
        std::round(turns_between(space, track.back(length), track.back(), a)) / length + 0.0);
  }
  return period;
}

/// Whether the track closes in on the cycle at half its Floquet rate or more, in both halves. An
/// orbit that is bound for a neighbouring attractor levels off instead.
bool approaches(const Space& space, const Track& track, const Cycle& cycle) {
  const std::size_t third = track.size() / 3;
  std::array<double, 3> distances{};  // The latest first.
  for (std::size_t i = 0; i < 3 * third; ++i) {
    distances[i / third] = std::max(distances[i / third], cycle.distance(space, track.back(i)));
  }
  const double expected =
      compute(Op::pow, cycle.multiplier, 0.5 * static_cast<double>(third) / cycle.period());
  return distances[0] <= expected * distances[1] && distances[1] <= expected * distances[2] &&
         distances[0] < 0.05 * space.scale(track.back());
}

/// Tries Newton's method on the courses with a candidate.
void confirm(const Section& section, const Solver& solver, Returns& returns,
             const std::vector<CycleGuess>& guesses, std::vector<Period>& periods) {
  const Space& space = section.space();
  const std::vector<std::optional<Cycle>> cycles = find_stable_cycles(section, solver, guesses);
  for (std::size_t g = 0; g < guesses.size(); ++g) {
    const auto i = static_cast<std::size_t>(guesses[g].course - returns.courses.data());
    Course& course = returns.courses[i];
    const double reached =
        std::max(1e-8, 100 * solver.flow.accuracy()) * space.scale(course.track.back());
    if (cycles[g] && (cycles[g]->distance(space, course.track.back()) < reached ||
                      approaches(space, course.track, *cycles[g]))) {
      periods[i] = settled(space, cycles[g]->points, cycles[g]->period());
      course.fate = Course::Fate::released;
    }
  }
}

}  // namespace

std::vector<Period> find_periods(const Section& section, const Solver& solver, Returns& returns,
                                 int max_period) {
  const Space& space = section.space();
  std::vector<Period> periods(returns.courses.size());
  for (int extension = first_extension;; extension *= 2) {
    std::vector<CycleGuess> guesses;
    for (std::size_t i = 0; i < periods.size(); ++i) {
      Course& course = returns.courses[i];
      const Recurrence found =
          course.moving() ? find_recurrence(space, course.track, max_period, solver.flow.accuracy())
                          : Recurrence();
      if (found.period > 0) {
        periods[i] = settled(space, course.track, found.period);
      } else if (found.candidate > 0) {
        guesses.push_back({&course, found.candidate});
      }
      course.fate = course.moving() && !found.changing ? Course::Fate::released : course.fate;
    }
    confirm(section, solver, returns, guesses, periods);
    bool moving = extension <= last_extension;
    for (int done = 0; moving && done < extension; done += longest_segment) {
      moving = returns.advance(std::min(extension, longest_segment));
    }
    if (!moving) {
      break;
    }
    for (Course& course : returns.courses) {
      course.track.keep_last(
          course.moving() ? std::max<std::size_t>(extension, recurrence_window(max_period)) : 1);
    }
  }
  for (std::size_t i = 0; i < periods.size(); ++i) {
    if (returns.courses[i].fate == Course::Fate::at_rest) {
      periods[i] = {1, std::vector<double>(space.angles().size())};
    }
  }
  return periods;
}

}  // namespace chaosweep
