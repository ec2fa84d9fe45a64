#include "analysis/continuation/departure.hpp"
#include <numeric>

namespace chaosweep {
namespace {

/// The cycles are x + Re(v exp(i w t)) for the eigenvector v, whose plane J^2 + w^2 takes to 0.
std::optional<Departure> depart_from_hopf(Corrector& corrector, const Start& start, Solved rest) {
  constexpr int nodes = 12;
  const std::optional<std::complex<double>> pair = rest.stability.nearest_pair();
  if (!pair) {
    return std::nullopt;
  }
  const int size = rest.solution.states();
  const double time = 2 * std::numbers::pi / pair->imag();
  Matrix quarter_turn = rest.linearisation.system.jacobian(0, size);
  std::ranges::transform(quarter_turn, quarter_turn.begin(), [&](double entry) {
    return entry * rest.linearisation.rate / pair->imag();
  });
  const Matrix square = product(quarter_turn, quarter_turn, size);
  CyclicSystem plane{1, size, 0, false};
  for (int k = 0; k < size * size; ++k) {
    plane.blocks.push_back(square[k] + (k / size == k % size ? 1 : 0));
    plane.blocks.resize(plane.blocks.size() + (k % size == size - 1 ? 1 : 0));
  }
  const std::optional<Vector> first = Condensed(plane).null_vector({});
  if (!first) {
    return std::nullopt;
  }
  Departure departure{rest, {}, start.sample};
  Solution& cycle = departure.solved.solution;
  cycle.kind = Solution::Kind::undriven;
  cycle.steps = 1e4;
  cycle.values.clear();
  for (int k = 0; k < nodes; ++k) {
    const double phase = 2 * std::numbers::pi * k / nodes;
    for (int i = 0; i < size; ++i) {
      const double second =
          std::inner_product(first->begin(), first->end(), &quarter_turn[i * size], 0.0);
      cycle.values.push_back(rest.solution.values[i]);
      departure.tangent.push_back(
          corrector.state_scales()[i] *
          ((*first)[i] * compute(Op::cos, phase) + second * compute(Op::sin, phase)));
    }
    cycle.values.push_back(compute(Op::log, time / nodes));
    departure.tangent.push_back(0);
  }
  departure.tangent.push_back(0);
  corrector.measure(cycle);
  departure.tangent = corrector.normalised(departure.tangent);
  departure.sample.period = 1;
  departure.sample.time = time;
  return departure;
}

}  // namespace

std::optional<Departure> depart(Corrector& corrector, const Start& start) {
  const bool doubles = start.kind == SpecialKind::period_doubling;
  const Solution solution = doubles ? doubled(start.solution) : start.solution;
  corrector.measure(solution);
  std::optional<Solved> solved = corrector.evaluate(solution);
  if (!solved) {
    return std::nullopt;
  }
  if (start.kind == SpecialKind::hopf) {
    return depart_from_hopf(corrector, start, std::move(*solved));
  }
  std::optional<Vector> tangent;
  if (start.kind == SpecialKind::none) {
    const Vector rising = corrector.unit(0);
    tangent = corrector.tangent(*solved, {&rising, 1}, {1});
  } else {
    // A doubling is a branch point of the orbit that is taken twice.
    Vector old = start.tangent;
    old.insert(old.begin(), start.tangent.begin(),
               doubles ? start.tangent.end() - 1 : start.tangent.begin());
    tangent = corrector.second_tangent(*solved, old);
  }
  std::optional<BranchSample> sample = doubles ? sample_of(corrector.shooting(), corrector.plane(),
                                                           *solved, corrector.state_scales())
                                               : start.sample;
  if (!tangent || !sample) {
    return std::nullopt;
  }
  return Departure{std::move(*solved), corrector.normalised(std::move(*tangent)),
                   std::move(*sample)};
}

}  // namespace chaosweep
