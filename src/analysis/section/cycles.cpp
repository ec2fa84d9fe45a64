#include "analysis/section/cycles.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/section/linear.hpp"
#include "analysis/section/recurrence.hpp"

namespace chaosweep {
namespace {

constexpr int most_iterations = 14;

struct Search {
  std::size_t guess;
  int period;
  Start start;
  double dead_time;  ///< A start just short of the surface must not count as a return.
  double spacing = 0;
  bool open = true;
  std::optional<Cycle> cycle = {};
};

class Newton {
 public:
  Newton(const Section& section, const Solver& solver)
      : section_(section),
        space_(section.space()),
        solver_(solver),
        size_(space_.states()),
        accuracy_(solver.flow.accuracy()) {}

  void run(std::vector<Search>& searches) const {
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      Orbits orbits;
      for (std::size_t i = 0; i < searches.size(); ++i) {
        if (searches[i].open) {
          launch(searches[i], i, orbits);
        }
      }
      solver_.run(orbits);
      for (std::size_t first = 0; first < orbits.size(); first += 2 * size_ + 1) {
        iterate(searches[orbits.tags[first]], orbits, first);
      }
    }
  }

 private:
  /// The point itself, and a pair on either side of it along each state.
  void launch(Search& search, std::size_t tag, Orbits& orbits) const {
    search.spacing =
        std::max(1e-6, 0.1 * std::sqrt(accuracy_)) * space_.scale(search.start.state.data());
    for (int i = -1; i < 2 * size_; ++i) {
      Start start = search.start;
      if (i >= 0) {
        start.state[i / 2] += i % 2 == 0 ? search.spacing : -search.spacing;
      }
      solver_.flow.launch(orbits, start, Limits(solver_.flow.settings()), tag);
      orbits.plan(orbits.size() - 1,
                  section_.first_segment(start, search.dead_time, search.period));
    }
  }

  bool returned(const Orbits& orbits, std::size_t orbit, int period) const {
    return orbits.recorded(orbit) == period && (section_.kind() == Section::Kind::strobe ||
                                                orbits.sample(orbit, period - 1).is_crossing());
  }

  void iterate(Search& search, const Orbits& orbits, std::size_t first) const {
    search.open = false;
    Track ends(space_);
    std::vector<double> point(ends.stride());
    for (std::size_t orbit = first; orbit <= first + 2 * static_cast<std::size_t>(size_); ++orbit) {
      if (!returned(orbits, orbit, search.period)) {
        return;
      }
      section_.read(orbits.sample(orbit, search.period - 1), point.data());
      ends.add(point.data());
    }
    std::vector<double>& x = search.start.state;
    Matrix jacobian;
    Matrix shifted;
    std::vector<double> residual;
    for (int row = 0; row < size_; ++row) {
      residual.push_back(space_.difference(row, ends[0][row], x[row]));
      for (int column = 0; column < size_; ++column) {
        jacobian.push_back(
            space_.difference(row, ends[2 * column + 1][row], ends[2 * column + 2][row]) /
            (2 * search.spacing));
        shifted.push_back((row == column ? 1 : 0) - jacobian.back());
      }
    }
    const std::optional<std::vector<double>> step = solve(shifted, residual);
    if (!step) {
      return;
    }
    const auto length = [](const std::vector<double>& v) {
      return std::max(std::ranges::max(v), -std::ranges::min(v));
    };
    const double scale = space_.scale(x.data());
    if (length(*step) <= std::max(1e-9, 10 * accuracy_) * scale) {
      search.cycle = Cycle{points_of(search, orbits, first), spectrum_of(jacobian, size_).radius};
      return;
    }
    std::ranges::transform(x, *step, x.begin(), std::plus());
    space_.wrap(x.data());
    search.open = length(*step) < scale;
  }

  Track points_of(const Search& search, const Orbits& orbits, std::size_t orbit) const {
    Track points(space_);
    std::vector<double> point = search.start.state;
    point.resize(points.stride());
    points.add(point.data());
    for (int stop = 0; stop < search.period; ++stop) {
      section_.read(orbits.sample(orbit, stop), point.data());
      points.add(point.data());
    }
    return points;
  }

  const Section& section_;
  const Space& space_;
  const Solver& solver_;
  int size_;
  double accuracy_;
};

/// Whether the cycle attracts, and is no shorter one counted several times.
bool is_stable_and_prime(const Space& space, const Cycle& cycle, double accuracy) {
  const double same = std::max(1e-7, 100 * accuracy) * space.scale(cycle.points[0]);
  for (int divisor = 1; divisor < cycle.period(); ++divisor) {
    if (cycle.period() % divisor == 0 &&
        space.distance(cycle.points[0], cycle.points[divisor]) < same) {
      return false;
    }
  }
  // The differences blur a multiplier by this much, so a conservative orbit's 1 must not pass.
  return cycle.multiplier < 1 - std::max(1e-5, std::sqrt(accuracy));
}

double dead_time(const Section& section, const Track& track, int period) {
  double shortest = std::numeric_limits<double>::infinity();
  for (std::size_t i = track.size() - period; i < track.size(); ++i) {
    shortest = std::min(shortest, track.time(i) - track.time(i - 1));
  }
  return section.kind() == Section::Kind::strobe ? 1 : shortest / 4;
}

}  // namespace

double Cycle::winding(const Space& space, std::size_t angle) const {
  return std::round(turns_between(space, points[0], points.back(), angle)) / period() + 0.0;
}

double Cycle::distance(const Space& space, const double* point) const {
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < period(); ++i) {
    least = std::min(least, space.distance(points[i], point));
  }
  return least;
}

std::vector<std::optional<Cycle>> find_stable_cycles(const Section& section, const Solver& solver,
                                                     std::span<const CycleGuess> guesses) {
  const Space& space = section.space();
  std::vector<Search> searches;
  for (std::size_t i = 0; section.is_map() && i < guesses.size(); ++i) {
    const Course& course = *guesses[i].course;
    Start start = course.start;
    start.state.assign(course.track.back(), course.track.back() + space.states());
    for (const int period : likely_periods(space, course.track, guesses[i].candidate)) {
      searches.push_back({i, period, start, dead_time(section, course.track, period)});
    }
  }
  Newton(section, solver).run(searches);
  std::vector<std::optional<Cycle>> cycles(guesses.size());
  for (Search& search : searches) {
    if (!cycles[search.guess] && search.cycle &&
        is_stable_and_prime(space, *search.cycle, solver.flow.accuracy())) {
      cycles[search.guess] = std::move(search.cycle);
    }
  }
  return cycles;
}

}  // namespace chaosweep
