#include "dynamics/scales.hpp"

#include <map>

#include "expression/derivative.hpp"
#include "expression/magnitude.hpp"
#include "model/overflow.hpp"

namespace chaosweep {
namespace {

/// Raises `value` to a candidate that is finite.
void raise_to(double& value, double candidate) {
  value = std::isfinite(candidate) ? std::max(value, candidate) : value;
}

/// The rates with each sinusoid of time or of a clock as a cosine, whose magnitude is always 1.
std::vector<Expr> at_full_drive(std::span<const Expr> rates, const Neutral& neutral) {
  return rewrite(rates, [&](Expr original, Expr node) {
    const bool driving = original.op() == Op::sin && node.op() == Op::sin && node.varies() &&
                         std::ranges::none_of(walk({&node, 1}), [&](Expr part) {
                           return part.op() == Op::state && !neutral.is_clock(part.index());
                         });
    return driving ? call(Op::cos, node.operand(0)) : node;
  });
}

}  // namespace

ScaleFinder::ScaleFinder(const Problem& problem) : space_(problem) {
  const Model& model = problem.model;
  Graph& graph = model.scope.graph();
  const std::vector<Expr> rates = without_nested_fractions(model.rates);
  std::vector<Expr> sizes;
  std::vector<Expr> given;
  std::vector<Expr> slopes;
  std::map<std::pair<int, int>, int> places;
  const std::vector<Gradient> rows = gradients(rates);
  for (int i = 0; i < space_.states(); ++i) {
    const Expr state = graph.leaf(Op::state, i);
    const int from = space_.reference(i);
    given.push_back(model.scales[i] ? model.scales[i] : graph.number(0));
    sizes.push_back(space_.is_angle(i)
                        ? (model.scales[i] ? model.scales[i] : graph.number(1))
                        : call(Op::max,
                               absolute(from < 0 ? state : state - graph.leaf(Op::state, from)),
                               given[i]));
    clock_frequencies_.emplace_back(problem.neutral.clock_frequencies[i]);
    for (const auto& [column, slope] : rows[i]) {
      places[{i, column}] = static_cast<int>(entries_.size());
      entries_.push_back({i, column});
      slopes.push_back(slope);
    }
  }
  for (const auto& [first, a] : places) {
    const auto [i, j] = first;
    if (i == j || places.contains({j, i})) {
      loops_.push_back({a, i == j ? -1 : places.at({j, i}), -1});
      continue;
    }
    for (auto second = places.lower_bound({j, 0});
         second != places.end() && second->first.first == j; ++second) {
      if (const auto third = places.find({second->first.second, i}); third != places.end()) {
        loops_.push_back({a, second->second, third->second});
      }
    }
  }
  const auto of_leaf = [&](Expr leaf) {
    return leaf.op() == Op::state ? sizes[leaf.index()] : absolute(leaf);
  };
  const std::vector<Expr> terms =
      magnitudes(at_full_drive(rates, problem.neutral), of_leaf, Sines::bounded);
  sizes.insert(sizes.end(), terms.begin(), terms.end());
  std::ranges::copy(term_sizes(slopes), std::back_inserter(sizes));
  slopes_ = Formula(slopes);
  sizes_ = Formula(sizes);
  given_ = Formula(given);
}

std::vector<double> ScaleFinder::feedback_rates(const double* slopes) const {
  std::vector<double> rates(space_.states());
  for (const auto& [a, b, c] : loops_) {
    const double rate =
        b < 0 ? slopes[a]
              : (c < 0 ? std::sqrt(slopes[a] * slopes[b])
                       : compute(Op::pow, slopes[a] * slopes[b] * slopes[c], 1.0 / 3));
    for (const int entry : {a, b, c}) {
      raise_to(rates[entries_[std::max(entry, 0)].row], entry < 0 ? 0 : rate);
    }
  }
  return rates;
}

ScaleFinder::Local ScaleFinder::at(const InitialCondition& initial,
                                   std::span<const double* const> points, double least_rate) const {
  const std::size_t states = space_.states();
  const double* parameters = initial.parameters.data();
  std::vector<double> largest(sizes_.size());
  for (const double* point : points) {
    const std::vector<double> sizes = sizes_(Inputs<double>{parameters, point, initial.time});
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      raise_to(largest[i], sizes[i]);
    }
  }
  Local local{given_(Inputs<double>{parameters}), feedback_rates(largest.data() + 2 * states)};
  raise_to(least_rate, 2 * std::numbers::pi / initial.clock.period());
  const double fastest = std::max(std::ranges::max(local.rates), least_rate);
  for (int i = 0; i < space_.states(); ++i) {
    double& rate = local.rates[i];
    rate = rate > 0 ? std::max(rate, least_rate) : fastest;
    double& scale = local.scales[i];
    if (clock_frequencies_[i].size() > 0) {
      scale = 0;
      raise_to(scale, 1 / fundamental(clock_frequencies_[i](Inputs<double>{parameters})));
    } else {
      raise_to(scale, scale > 0 || space_.is_angle(i) ? 0 : largest[states + i] / rate);
      raise_to(scale, largest[i]);
    }
  }
  return local;
}

Scales ScaleFinder::of_initial(const InitialCondition& initial) const {
  const auto scales_at = [&](const std::vector<double>& state) {
    return completed(initial, state.data(), at(initial, state.data()));
  };
  Scales scales = scales_at(initial.state);
  if (!initial.given_state.empty()) {
    std::ranges::transform(scales, scales_at(initial.given_state), scales.begin(),
                           [](double a, double b) { return std::max(a, b); });
  }
  return scales;
}

double ScaleFinder::nonlinear_size(const InitialCondition& initial, const double* point,
                                   int state) const {
  std::vector<double> moved(point, point + space_.states());
  const Inputs<double> at{initial.parameters.data(), moved.data(), initial.time};
  const auto rate_of = [&] {
    std::vector<double> slopes = slopes_(at);
    std::ranges::transform(slopes, slopes.begin(), [](double slope) { return std::abs(slope); });
    return feedback_rates(slopes.data());
  };
  const std::vector<double> linear = rate_of();
  const double noticeable = 0.1 * std::ranges::max(linear);
  for (int octave = -200; octave <= 200 && noticeable > 0; octave += 2) {
    moved[state] = point[state] + std::ldexp(1.0, octave);
    if (!std::ranges::equal(linear, rate_of(),
                            [&](double a, double b) { return std::abs(a - b) < noticeable; })) {
      return std::ldexp(1.0, octave);
    }
  }
  return 1;
}

Scales ScaleFinder::completed(const InitialCondition& initial, const double* point,
                              Local local) const {
  Scales& scales = local.scales;
  for (auto empty = scales.begin(); (empty = std::ranges::find(scales, 0.0)) != scales.end();) {
    const std::vector<double> sizes =
        sizes_(Inputs<double>{initial.parameters.data(), point, initial.time});
    const Scales before = scales;
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      const auto [row, column] = entries_[e];
      raise_to(scales[row], before[row] > 0
                                ? 0
                                : sizes[2 * scales.size() + e] * before[column] / local.rates[row]);
    }
    if (scales == before) {
      *empty = nonlinear_size(initial, point, static_cast<int>(empty - scales.begin()));
    }
  }
  return std::move(scales);
}

std::vector<Expr> common_units(const Problem& problem) {
  const Model& model = problem.model;
  const ScaleFinder finder(problem);
  Scales firsts(model.states.size());
  Scales peaks(model.states.size());
  const auto raise = [](Scales& sizes, const Scales& others) {
    std::ranges::transform(sizes, others, sizes.begin(),
                           [](double a, double b) { return std::isfinite(b) && b > a ? b : a; });
  };
  for (const std::int64_t point : problem.grid.sample(7, 1)) {
    if (const InitialCondition initial = problem.initial_condition(point); initial.valid) {
      raise(firsts, finder.of_initial(initial));
      raise(peaks, problem.peaks_from(initial));
    }
  }
  std::vector<Expr> units = model.scales;
  for (int i = 0; i < std::ssize(units); ++i) {
    const double unit =
        model.angle_index(i) >= 0 ? 1 : unit_for(firsts[i], std::max(firsts[i], peaks[i]));
    units[i] = units[i] ? units[i] : model.scope.graph().number(unit);
  }
  return units;
}

}  // namespace chaosweep
