// How close to a rest point or a cycle an orbit must come to be sure to converge to it.
#include <numeric>

#include "analysis/basins/search.hpp"
#include "dynamics/slow_decay.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

constexpr int probes = 64;
constexpr double largest_radius = 0.04;
/// The cube that the probes confirm is this many times as wide as the one that captures.
constexpr double probe_reach = 3;
constexpr double most_deviation = 0.25;
/// A probe that takes longer to come in has passed near the boundary of the basin.
constexpr int extra_tries = 2;

/// For each probe, a vector in units of the scales.
using ProbeOffsets = std::vector<std::vector<double>>;

double length_of(const std::vector<double>& offset) {
  return std::max(std::ranges::max(offset), -std::ranges::min(offset));
}

/// Test orbits on the faces of a cube about each of the attractor's points, in opposite pairs.
class Probes {
 public:
  Probes(const SearchContext& context, const SectionOrbit& found_by, const Attractor& attractor)
      : context_(context), space_(context.space()), found_by_(found_by), attractor_(attractor) {
    Random random(1);
    for (int pair = 0; pair < std::max(probes / 2, 2 * attractor.period); ++pair) {
      std::vector<double> direction(space_.states());
      for (int i = 0; i < space_.states(); ++i) {
        direction[i] = space_.reference(i) == i ? 0 : random.between(-1, 1);
      }
      keep_totals(direction, place_of(directions_.size()));
      for (const double length = length_of(direction); const double sense : {1.0, -1.0}) {
        std::ranges::transform(
            direction, std::back_inserter(directions_.emplace_back()),
            [&](double along) { return length > 1e-9 ? sense * along / length : 0; });
      }
    }
  }

  std::vector<InitialCondition> at(double radius) const {
    std::vector<InitialCondition> all;
    for (std::size_t p = 0; p < directions_.size(); ++p) {
      InitialCondition& initial = all.emplace_back(
          context_.orbit_from(found_by_, attractor_.point(space_, place_of(p))).initial);
      initial.origin = attractor_.kind == Attractor::Kind::rest ? Origin::orbit : Origin::section;
      context_.map.section.select_surface(attractor_.surface, initial);
      for (int i = 0; i < space_.states(); ++i) {
        const double side = attractor_.sides.empty() ? 0 : attractor_.sides[i];
        const double along = side != 0 ? side * std::abs(directions_[p][i]) : directions_[p][i];
        initial.state[i] += radius * along * attractor_.scales_at(space_, place_of(p))[i];
      }
    }
    return all;
  }

  /// The time of a round: one turn of a cycle, or one e-folding of a rest point.
  double round_time() const {
    return attractor_.kind == Attractor::Kind::rest ? 1 / attractor_.decay
                                                    : 4 * attractor_.dead_time * attractor_.period;
  }

  /// Moves the orbits on by some rounds, and gives their offsets over `radius`; none if one fails.
  ProbeOffsets advance(std::vector<InitialCondition>& states, int rounds, double radius) const {
    const bool at_rest = attractor_.kind == Attractor::Kind::rest;
    const int returns = rounds * attractor_.period;
    for (int done = 0; done < (at_rest ? 1 : returns); done += longest_segment) {
      Orbits orbits;
      for (const InitialCondition& initial : states) {
        context_.map.integrator.flow.launch(orbits, initial,
                                            found_by_.limits_for(rounds * round_time()), 0);
      }
      const int stops = at_rest ? 1 : std::min(returns - done, longest_segment);
      orbits.plan(
          at_rest ? one_sample({rounds * round_time()})
                  : context_.map.section.first_returns(states[0], {attractor_.dead_time}, stops));
      context_.map.integrator.run(orbits);
      for (std::size_t p = 0; p < states.size(); ++p) {
        if (orbits.recorded(p) < stops) {
          return {};
        }
        std::copy_n(orbits.sample(p, stops - 1).variables(), space_.states(),
                    states[p].state.begin());
      }
    }
    ProbeOffsets offsets(states.size());
    for (std::size_t p = 0; p < states.size(); ++p) {
      for (int i = 0; i < space_.states(); ++i) {
        offsets[p].push_back(space_.difference(i, states[p].state.data(),
                                               attractor_.point(space_, place_of(p)),
                                               attractor_.scales_at(space_, place_of(p))) /
                             radius);
      }
    }
    return offsets;
  }

 private:
  std::size_t place_of(std::size_t probe) const { return probe / 2 % attractor_.period; }

  void keep_totals(std::vector<double>& direction, std::size_t place) const {
    const int states = space_.states();
    std::vector<double> totals = attractor_.totals;
    for (std::size_t k = 0; k < totals.size(); ++k) {
      totals[k] *= attractor_.scales_at(space_, place)[k % states] / attractor_.scales[k % states];
    }
    orthonormalise(totals, states);
    for (auto row = totals.begin(); row != totals.end(); row += states) {
      const double along = std::inner_product(row, row + states, direction.begin(), 0.0);
      std::transform(row, row + states, direction.begin(), direction.begin(),
                     [&](double weight, double value) { return value - along * weight; });
    }
  }

  const SearchContext& context_;
  const StateSpace& space_;
  const SectionOrbit& found_by_;
  const Attractor& attractor_;
  ProbeOffsets directions_;
};

/// Tiny probes show the linear flow, and the number of rounds in which it shrinks the cube to a
/// quarter. A cube passes if its probes end within a quarter of its size of where that flow would
/// take them, or soon enter the last cube that passed. Every smaller cube must pass too, since a
/// large one overlooks an attractor near its centre.
double confirmed_radius(const SearchContext& context, const SectionOrbit& found_by,
                        const Attractor& attractor) {
  const Probes all(context, found_by, attractor);
  const double tiny = std::max(1e-6, 0.1 * std::sqrt(context.accuracy()));
  const double duration = found_by.initial.clock.time(found_by.duration);
  std::vector<InitialCondition> states = all.at(tiny);
  ProbeOffsets linear;
  int rounds = 0;
  do {
    const int more = 1 + rounds / 2;
    rounds += more;
    linear = rounds > 8 && rounds * all.round_time() > duration ? ProbeOffsets()
                                                                : all.advance(states, more, tiny);
  } while (std::ranges::any_of(
      linear, [](const std::vector<double>& offset) { return !(length_of(offset) <= 0.25); }));
  double confirmed = 0;
  for (double reach = 4 * tiny; !linear.empty() && confirmed < probe_reach * largest_radius;) {
    states = all.at(reach);
    ProbeOffsets offsets = all.advance(states, rounds, reach);
    double deviation = offsets.empty() ? HUGE_VAL : 0;
    for (std::size_t p = 0; p < offsets.size(); ++p) {
      for (std::size_t i = 0; i < offsets[p].size(); ++i) {
        deviation = std::max(deviation, std::abs(offsets[p][i] - linear[p][i]));
      }
    }
    const auto inside = [&](const std::vector<double>& offset) {
      return length_of(offset) * reach <= confirmed / 2;
    };
    for (int more = 0;
         deviation > most_deviation && !offsets.empty() && !std::ranges::all_of(offsets, inside);
         ++more) {
      offsets = more < extra_tries ? all.advance(states, rounds, reach) : ProbeOffsets();
    }
    if (offsets.empty()) {
      break;
    }
    confirmed = reach;
    // The deviation is taken to grow with the square of the size, as it does at a symmetric point.
    reach = std::min(reach * std::clamp(0.5 * std::sqrt(most_deviation / deviation), 1.5, 8.0),
                     probe_reach * largest_radius);
  }
  return confirmed / probe_reach;
}

/// Where the linear flow decides nothing, probes from twice as far must all converge.
bool attracts_slowly(const SearchContext& context, const SectionOrbit& found_by,
                     const Attractor& attractor) {
  std::vector<Approach> approaches;
  for (InitialCondition& initial : Probes(context, found_by, attractor).at(2 * largest_radius)) {
    approaches.push_back(
        {std::move(initial), 16 / attractor.decay, attractor.points, attractor.scales});
  }
  // A probe that fails takes longest, so one pair goes ahead.
  const auto all_converge = [&](std::span<const Approach> some) {
    return std::ranges::count(converge(context.map, some), 0) == 0;
  };
  return all_converge(std::span(approaches).first(2)) &&
         all_converge(std::span(approaches).subspan(2));
}

}  // namespace

void set_capture_radius(const SearchContext& context, const SectionOrbit& found_by,
                        Attractor& attractor) {
  if (attractor.kind != Attractor::Kind::rest || attractor.lyapunov < 0) {
    attractor.radius = confirmed_radius(context, found_by, attractor);
    return;
  }
  attractor.radius = largest_radius;
  if (attracts_slowly(context, found_by, attractor)) {
    return;
  }
  for (int i = 0; i < context.space().states(); ++i) {
    const double offset = context.space().difference(
        i, found_by.last.data(), attractor.points.data(), attractor.scales.data());
    attractor.sides.push_back(std::abs(offset) > 1e-9 ? compute(Op::sign, offset) : 0);
  }
  attractor.radius = attracts_slowly(context, found_by, attractor) ? largest_radius : 0;
}

}  // namespace chaosweep
