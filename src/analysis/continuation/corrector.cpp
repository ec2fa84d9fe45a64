#include "analysis/continuation/corrector.hpp"

#include <numeric>
#include <utility>
#include "dynamics/solutions/mesh.hpp"

namespace chaosweep {

void Corrector::measure(const Solution& solution) {
  state_scales_ = shooting_.state_scales(solution, floor_);
  scales_ = shooting_.value_scales(solution, state_scales_);
  weights_.assign(scales_.size(), 1.0 / solution.nodes());
  for (const int axis : free_) {
    scales_.push_back(plane_.axes()[axis].scale(plane_.place_of(solution.initial)[axis]));
    weights_.push_back(1);
  }
}

void Corrector::adapt(Solved& solved, std::span<Vector> directions) {
  const bool has_resets = solved.linearisation.all_resets() > 0;
  // An error can grow and shrink again within a segment, which only cutting it shows.
  constexpr int review_interval = 12;
  const bool is_due =
      solved.solution.kind == Solution::Kind::undriven && adaptations_++ % review_interval == 0;
  if (has_resets || is_due ||
      needs_new_nodes(shooting_, solved.solution, solved.linearisation, settled_growth_)) {
    const Solution old = solved.solution;
    const std::vector<Vector> old_directions(directions.begin(), directions.end());
    Solution renewed = old;
    if (choose_nodes(shooting_, renewed, state_scales_, directions,
                     [&](const Vector& direction, double multiple) {
                       return moved(old, direction, multiple);
                     })) {
      measure(renewed);
      if (std::optional<Linearisation> linearisation = linearise(renewed)) {
        solved.solution = std::move(renewed);
        solved.linearisation = std::move(*linearisation);
      } else {
        std::ranges::copy(old_directions, directions.begin());
      }
    }
    settled_growth_ = greatest_growth(solved.solution, solved.linearisation);
  }
  measure(solved.solution);
  for (Vector& direction : directions) {
    remove_sliding(solved.solution, solved.linearisation, scales_, direction);
  }
}

double Corrector::dot(const Vector& a, const Vector& b) const {
  double sum = 0;
  for (std::size_t i = 0; i < scales_.size(); ++i) {
    sum += weights_[i] * (a[i] / scales_[i]) * (b[i] / scales_[i]);
  }
  return sum;
}

Vector Corrector::normalised(Vector a) const {
  const double size = length(a);
  std::ranges::transform(a, a.begin(), [&](double entry) { return entry / size; });
  return a;
}

Vector Corrector::unit(std::size_t parameter) const {
  Vector direction(scales_.size());
  const std::size_t place = scales_.size() - free_.size() + parameter;
  direction[place] = scales_[place];
  return direction;
}

Solution Corrector::moved(const Solution& solution, const Vector& direction,
                          double multiple) const {
  Solution result = solution;
  add_multiple(result.values, multiple, direction);
  Place place = plane_.place_of(solution.initial);
  for (std::size_t k = 0; k < free_.size(); ++k) {
    place[free_[k]] += multiple * direction[solution.values.size() + k];
  }
  plane_.move(result.initial, place);
  return result;
}

Vector Corrector::difference(const Solution& to, const Solution& from) const {
  Vector change = to.values;
  add_multiple(change, -1, from.values);
  for (const int axis : free_) {
    change.push_back(plane_.place_of(to.initial)[axis] - plane_.place_of(from.initial)[axis]);
  }
  return change;
}

Corrector::Prediction Corrector::predict(const Solution& solution, const Vector& direction,
                                         double length) const {
  int edge = -1;
  double end = 0;
  for (std::size_t k = 0; k < free_.size(); ++k) {
    const SweptParameter& axis = plane_.axes()[free_[k]];
    const double rate = direction[solution.values.size() + k];
    const double own_end = rate > 0 ? axis.high : axis.low;
    if (const double room = own_end - solution.initial.parameters[axis.parameter];
        std::abs(room) < length * std::abs(rate)) {
      length = room / rate;
      edge = static_cast<int>(k);
      end = own_end;
    }
  }
  Prediction prediction{moved(solution, direction, length), length, edge};
  if (edge >= 0) {
    Place place = plane_.place_of(prediction.solution.initial);
    place[free_[edge]] = end;
    plane_.move(prediction.solution.initial, place);
  }
  return prediction;
}

double Corrector::margin(const Solution& solution) const {
  double least = 1;
  for (const int axis : free_) {
    const double fraction = plane_.axes()[axis].fraction(plane_.place_of(solution.initial)[axis]);
    least = std::isnan(fraction) ? -1 : std::min({least, fraction, 1 - fraction});
  }
  return least;
}

/// The derivatives by the parameters are differences, since a parameter may also move the drive's
/// period, a wall or a kick. Their error slows Newton's method a little, and moves no
/// solution.
std::optional<Linearisation> Corrector::linearise(const Solution& solution) {
  std::vector<Variation> variations;
  for (std::size_t k = 0; k < free_.size(); ++k) {
    const SweptParameter& axis = plane_.axes()[free_[k]];
    Place place = plane_.place_of(solution.initial);
    const double value = place[free_[k]];
    const double size =
        1e-7 * std::max(std::abs(value), axis.logarithmic ? 0 : axis.high - axis.low);
    place[free_[k]] += axis.fraction(value) < 0.5 ? size : -size;
    plane_.move(
        variations
            .emplace_back(Variation{
                solution.initial, (place[free_[k]] - value) / scales_[solution.values.size() + k]})
            .initial,
        place);
  }
  std::optional<Linearisation> linearisation = shooting_.linearise({solution, scales_, variations});
  if (linearisation) {
    const int before = std::exchange(resets_, linearisation->all_resets());
    reset_changes_ += before >= 0 && before != resets_ ? 1 : 0;
  }
  return linearisation;
}

std::vector<Vector> Corrector::rows_of(const Solution& solution, const Linearisation& linearisation,
                                       std::span<const Vector> normals) const {
  std::vector<Vector> rows(normals.begin(), normals.end());
  for (Vector& row : rows) {
    remove_sliding(solution, linearisation, scales_, row);
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] *= weights_[i] / scales_[i];
    }
  }
  return rows;
}

std::optional<Vector> Corrector::direction_of(const Solution& solution,
                                              const Linearisation& linearisation,
                                              std::optional<Vector> scaled) const {
  if (scaled) {
    std::ranges::transform(*scaled, scales_, scaled->begin(), std::multiplies());
    remove_sliding(solution, linearisation, scales_, *scaled);
  }
  return scaled;
}

std::optional<Solved> Corrector::evaluate(Solution solution) {
  std::optional<Linearisation> linearisation = linearise(solution);
  if (!linearisation) {
    return std::nullopt;
  }
  Stability stability = stability_of(solution, *linearisation);
  return Solved{std::move(solution), std::move(*linearisation), std::move(stability)};
}

std::optional<Solved> Corrector::correct(Solution guess, std::span<const Vector> normals) {
  constexpr int most_iterations = 8;
  const Place first = plane_.place_of(guess.initial);
  double last_length = 1;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    std::optional<Linearisation> linearisation = linearise(guess);
    const std::optional<Vector> step =
        linearisation ? direction_of(guess, *linearisation,
                                     Condensed(linearisation->system)
                                         .solve(rows_of(guess, *linearisation, normals), {}, 1))
                      : std::nullopt;
    if (!step) {
      return std::nullopt;
    }
    const double length =
        std::transform_reduce(step->begin(), step->end(), scales_.begin(), 0.0, std::ranges::max,
                              [](double change, double scale) { return std::abs(change / scale); });
    const bool stalls = length > 0.5 * last_length;
    // Near a branch point the steps stall at the integrator's error, magnified.
    const bool converged =
        length < 1e-8 || (stalls && length < 1e-5 && linearisation->system.residual() < 1e-9);
    if (stalls && !converged && (iteration != 1 || length > 0.5)) {
      return std::nullopt;
    }
    guess = moved(guess, *step, 1);
    if (converged) {
      // A parameter that is held at the end of its range must not leave it by a rounding error.
      Place place = plane_.place_of(guess.initial);
      for (const int axis : free_) {
        place[axis] =
            std::abs(place[axis] - first[axis]) < 1e-14 * plane_.axes()[axis].scale(first[axis])
                ? first[axis]
                : place[axis];
      }
      plane_.move(guess.initial, place);
      guess.steps = linearisation->steps;
      Stability stability = stability_of(guess, *linearisation);
      return Solved{std::move(guess), std::move(*linearisation), std::move(stability)};
    }
    last_length = length;
  }
  return std::nullopt;
}

std::optional<Vector> Corrector::tangent(const Solved& solved, std::span<const Vector> normals,
                                         const Vector& products) const {
  const auto& [solution, linearisation, stability] = solved;
  return direction_of(solution, linearisation,
                      Condensed(linearisation.system)
                          .solve(rows_of(solution, linearisation, normals), products, 0));
}

std::optional<Vector> Corrector::second_tangent(const Solved& solved, const Vector& tangent) const {
  const auto& [solution, linearisation, stability] = solved;
  return direction_of(
      solution, linearisation,
      Condensed(linearisation.system).null_vector(rows_of(solution, linearisation, {&tangent, 1})));
}

}  // namespace chaosweep
