#include "dynamics/vector_field.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/newton.hpp"
#include "expression/derivative.hpp"
#include "expression/magnitude.hpp"
#include "model/continuity.hpp"
#include "model/mean_field.hpp"
#include "model/overflow.hpp"
#include "model/random.hpp"

namespace chaosweep {
namespace {

/// The search for conserved totals takes a time that grows with the cube of the number of states.
constexpr int most_states_with_totals = 512;

}  // namespace

bool RestPoint::attracts() const {
  // The eigenvalues of a conservative system are imaginary except for rounding.
  return !degenerate && eigenvalues.abscissa() < -1e-9 * eigenvalues.radius();
}

bool RestPoint::repels() const {
  return !degenerate && eigenvalues.abscissa() > 1e-9 * eigenvalues.radius();
}

VectorField::VectorField(const Problem& problem)
    : VectorField(problem, with_mean_fields(without_nested_fractions(problem.model.rates),
                                            problem.model.angles)) {}

VectorField::VectorField(const Problem& problem, const std::vector<Expr>& rates)
    : space_(problem),
      scales_(problem),
      rates_(without_overflow(rates)),
      rate_sizes_(magnitudes(rates)),
      jacobian_(rates, space_.states()),
      normals_(problem.model.constraints, space_.states()),
      held_(problem),
      timed_events_(problem.depends_on_time() &&
                    std::ranges::none_of(rates, [](Expr rate) { return rate.uses(Op::time); })),
      has_jumps_(problem.model.is_map() || !problem.model.resets.empty() ||
                 !first_state_jump(problem).empty()),
      time_frequencies_(problem.neutral.time_frequencies),
      may_conserve_(space_.states() <= most_states_with_totals) {
  for (const Reset& reset : may_conserve_ ? problem.model.resets : std::vector<Reset>()) {
    std::vector<Expr> changes(rates.size(), rates[0].graph().number(0));
    for (const auto& [state, value] : reset.values) {
      changes[state.index()] = value - state;
    }
    jumps_.emplace_back(changes);
  }
  // Most models conserve nothing, and need not be asked again at each point.
  may_conserve_ = std::ranges::any_of(
      std::array{std::int64_t{0}, problem.grid.size() / 2, problem.grid.size() - 1},
      [&](std::int64_t point) {
        const InitialCondition initial = problem.initial_condition(point);
        return initial.valid &&
               !conserved_totals(initial, initial.state.data(), scales_.of_initial(initial))
                    .empty();
      });
}

std::vector<double> VectorField::rates(const InitialCondition& initial, const double* point,
                                       double elapsed) const {
  Inputs<double> at{initial.parameters.data(), point, initial.time + elapsed};
  const std::optional<std::vector<double>> modes = held_.modes(at);
  if (!modes) {
    return rates_(at);
  }
  const double no_pull = 0;
  at.discrete = modes->data();
  at.unknowns = &no_pull;
  return held_.rates(at);
}

double VectorField::reduced(int state, const std::vector<double>& values, int stride,
                            int offset) const {
  const int from = space_.reference(state);
  return values[state * stride + offset] - (from < 0 ? 0 : values[from * stride + offset]);
}

double VectorField::speed(const InitialCondition& initial, const double* point,
                          const Scales& scales) const {
  std::vector<double> inverse_times = scales_.at(initial, point).rates;
  // The only feedback on a state may pass through another that has died out.
  const double slowest = 1e-12 * std::ranges::max(inverse_times);
  for (double& inverse_time : inverse_times) {
    inverse_time = std::max(inverse_time, slowest);
  }
  double fastest = 0;
  for (int phase = 0; phase < (initial.clock.driven() ? 4 : 1); ++phase) {
    const std::vector<double> values = rates(initial, point, 0.27 * phase * initial.clock.period());
    for (int i = 0; i < space_.states(); ++i) {
      const double rate =
          space_.is_angle(i) ? values[i] : (space_.is_circular(i) ? 0 : reduced(i, values));
      fastest =
          rate == 0 ? fastest : std::max(fastest, std::abs(rate) / (inverse_times[i] * scales[i]));
    }
  }
  return fastest;
}

double VectorField::forcing_frequency(const InitialCondition& initial, const double* point) const {
  const double frequency =
      initial.clock.driven()
          ? 2 * std::numbers::pi / initial.clock.period()
          : fundamental(time_frequencies_(Inputs<double>{initial.parameters.data()}));
  const std::vector<double> first = rates(initial, point);
  for (int phase = 1; frequency > 0 && phase < 64; ++phase) {
    if (timed_events_ || rates(initial, point, 2.4 * phase / frequency) != first) {
      return frequency;
    }
  }
  return 0;
}

std::vector<double> VectorField::conserved_totals(const InitialCondition& initial,
                                                  const double* point, const Scales& scales) const {
  if (!may_conserve_) {
    return {};
  }
  const int size = space_.states();
  Random random(1);
  std::vector<double> samples;
  std::vector<double> changes;
  std::vector<double> largest(size);
  std::vector<double> moved(size);
  for (int sample = 0; sample < size + 4; ++sample) {
    for (int i = 0; i < size; ++i) {
      moved[i] = point[i] + scales[i] * random.between(0, 0.5);
    }
    const Inputs<double> at{initial.parameters.data(), moved.data(),
                            initial.time + random.between(0, 1) * initial.clock.period()};
    std::ranges::copy(rates_(at), std::back_inserter(samples));
    for (const Formula& jump : jumps_) {
      std::ranges::copy(jump(at), std::back_inserter(changes));
    }
    std::ranges::transform(rate_sizes_(at), largest, largest.begin(),
                           [](double a, double b) { return std::max(a, b); });
  }
  if (!std::ranges::all_of(samples, [](double rate) { return std::isfinite(rate); })) {
    return {};
  }
  std::ranges::replace(largest, 0.0, 1.0);
  samples.insert(samples.end(), changes.begin(), changes.end());
  for (std::size_t k = 0; k < samples.size(); ++k) {
    samples[k] /= largest[k % size];
  }
  // A jump is no rate, and has another unit.
  for (auto row = samples.end() - std::ssize(changes); row != samples.end(); row += size) {
    const double most = std::abs(*std::max_element(
        row, row + size, [](double a, double b) { return std::abs(a) < std::abs(b); }));
    std::transform(row, row + size, row,
                   [&](double change) { return most > 0 ? change / most : 0; });
  }
  // A total may not hold a state that drifts, which rows of the identity rule out.
  for (int k = 0; k < size * size; ++k) {
    samples.push_back(k / size == k % size && space_.drifts(k % size) ? 1 : 0);
  }
  std::vector<double> totals = null_space(samples, size);
  for (std::size_t first = 0; first < totals.size(); first += size) {
    const std::span<double> total(&totals[first], size);
    for (int i = 0; i < size; ++i) {
      total[i] = std::abs(total[i]) < 1e-9 ? 0 : total[i] * scales[i] / largest[i];
    }
    const double length = std::max(std::ranges::max(total), -std::ranges::min(total));
    std::ranges::transform(total, total.begin(), [&](double weight) { return weight / length; });
  }
  orthonormalise(totals, size);
  return totals;
}

std::optional<RestPoint> VectorField::rest_point(const InitialCondition& initial,
                                                 const double* guess, const Scales& scales) const {
  const auto at = [&](const double* point) {
    return Inputs<double>{initial.parameters.data(), point, initial.time};
  };
  std::optional<std::vector<double>> modes = held_.modes(at(guess));
  std::optional<RestPoint> rest;
  if (!modes) {
    rest = solve_rest(initial, guess, scales, nullptr);
    modes = rest ? held_.modes(at(rest->state.data())) : std::nullopt;
  }
  if (modes) {
    rest = solve_rest(initial, rest ? rest->state.data() : guess, scales, modes->data());
  }
  const bool exists = rest && !held_.is_barred(at(rest->state.data())) &&
                      (!modes || is_held(initial, rest->state.data()));
  return exists ? rest : std::nullopt;
}

std::optional<RestPoint> VectorField::solve_rest(const InitialCondition& initial,
                                                 const double* guess, const Scales& scales,
                                                 const double* modes) const {
  const int size = space_.states();
  const std::vector<double> totals = conserved_totals(initial, guess, scales);
  const double fastest = std::ranges::max(scales_.at(initial, guess).rates);
  const double far_left = fastest > 0 ? 16 * fastest : 1;
  Newton newton(space_, {guess, guess + size}, scales, {.tolerance = 1e-12, .max_iterations = 12});
  Matrix matrix(static_cast<std::size_t>(size) * size);
  std::vector<double> residual(size);
  while (newton.running()) {
    const Inputs<double> at{
        initial.parameters.data(), newton.point().data(), initial.time, nullptr, modes, &far_left};
    const std::vector<double> values = (modes != nullptr ? held_.rates : rates_)(at);
    const Matrix jacobian = (modes != nullptr ? held_.jacobian : jacobian_)(at);
    for (int row = 0; row < size; ++row) {
      residual[row] = -reduced(row, values) / scales[row];
      for (int column = 0; column < size; ++column) {
        matrix[row * size + column] =
            reduced(row, jacobian, size, column) * scales[column] / scales[row];
      }
      matrix[row * size + row] -= space_.reference(row) == row ? far_left : 0;
    }
    deflate(matrix, size, totals, far_left);
    newton.step(matrix, residual);
  }
  if (newton.state() != Newton::State::converged) {
    return std::nullopt;
  }
  return RestPoint{newton.point(), spectrum_of(matrix, size), newton.was_slow()};
}

double VectorField::divergence(const Inputs<double>& at) const {
  return trace_along(jacobian_(at), space_.states(), normals_(at));
}

}  // namespace chaosweep
