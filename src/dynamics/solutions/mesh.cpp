#include "dynamics/solutions/mesh.hpp"

namespace chaosweep {
namespace {

/// Segments are joined while their growth stays below this, and are cut once it is several times
/// more.
constexpr double wanted_growth = 8;
constexpr int fine_parts = 4;
constexpr int most_nodes = 1024;

/// The longest that a segment should be.
double longest_segment_of(const Solution& solution) {
  return solution.kind == Solution::Kind::driven ? 0.25 : solution.time() / 8;
}

std::optional<Solution> refined(Shooting& shooting, const Solution& solution) {
  const std::optional<Vector> states = shooting.states_between(solution, fine_parts);
  if (!states) {
    return std::nullopt;
  }
  Solution fine = solution;
  fine.values.clear();
  fine.phases.clear();
  const int size = solution.states();
  for (int k = 0; k < solution.nodes(); ++k) {
    for (int part = 0; part < fine_parts; ++part) {
      const double* state =
          part == 0 ? solution.node(k) : &(*states)[(k * fine_parts + part - 1) * size];
      fine.values.insert(fine.values.end(), state, state + size);
      if (solution.kind == Solution::Kind::driven) {
        fine.phases.push_back(solution.phases[k] + solution.length(k).amount * part / fine_parts);
      } else {
        fine.values.push_back(solution.node(part == 0 ? k : k + 1)[size] -
                              compute(Op::log, double{fine_parts}));
      }
    }
  }
  return fine;
}

/// The nodes to keep, in rising order.
std::vector<int> needed_nodes(const Solution& fine, const Linearisation& linearisation,
                              double allowed_growth) {
  const int count = fine.nodes();
  const int size = fine.states();
  const auto is_clear = [&](int k) {
    return linearisation.resets[k % count] + linearisation.resets[(k + count - 1) % count] == 0;
  };
  int first = 0;
  while (first < count && !is_clear(first)) {
    ++first;
  }
  if (first == count) {
    return {};
  }
  const double longest = 1.001 * longest_segment_of(fine);
  std::vector<int> kept{first};
  Matrix joined = linearisation.system.jacobian(first, size);
  double length = fine.length(first).amount;
  for (int k = first + 1; k < first + count; ++k) {
    const Matrix own = linearisation.system.jacobian(k % count, size);
    joined = product(own, joined, size);
    length += fine.length(k % count).amount;
    if (is_clear(k) && (std::max(largest_entry(joined),
                                 speed_ratio(linearisation, kept.back(), k + 1)) > allowed_growth ||
                        length > longest)) {
      kept.push_back(k % count);
      joined = own;
      length = fine.length(k % count).amount;
    }
  }
  std::ranges::sort(kept);
  return kept;
}

/// Solves d[k] x[k] - c[k] x[k - 1] - c[k + 1] x[k + 1] = b[k] round a ring, for a positive
/// definite matrix.
Vector solve_ring(Vector d, const Vector& c, Vector b) {
  const std::size_t last = d.size() - 1;
  Vector edge(d.size());  // Minus the last column.
  edge[0] += c[0];
  edge[last - 1] += c[last];
  for (std::size_t k = 0; k < last; ++k) {
    if (k + 1 < last) {
      d[k + 1] -= c[k + 1] * c[k + 1] / d[k];
      edge[k + 1] += c[k + 1] * edge[k] / d[k];
      b[k + 1] += c[k + 1] * b[k] / d[k];
    }
    d[last] -= edge[k] * edge[k] / d[k];
    b[last] += edge[k] * b[k] / d[k];
  }
  b[last] /= d[last];
  for (std::size_t k = last; k-- > 0;) {
    b[k] = (b[k] + edge[k] * b[last] + (k + 1 < last ? c[k + 1] * b[k + 1] : 0)) / d[k];
  }
  return b;
}

Solution with_only(const Solution& fine, const std::vector<int>& kept) {
  Solution coarse = fine;
  coarse.values.clear();
  coarse.phases.clear();
  int before = kept.back() - fine.nodes();
  for (const int k : kept) {
    coarse.values.insert(coarse.values.end(), fine.node(k), fine.node(k) + fine.states());
    if (fine.kind == Solution::Kind::driven) {
      coarse.phases.push_back(fine.phases[k]);
      continue;
    }
    double time = 0;
    for (; before < k; ++before) {
      time += fine.length(before + fine.nodes()).amount;
    }
    coarse.values.push_back(compute(Op::log, time));
  }
  return coarse;
}

}  // namespace

double speed_ratio(const Linearisation& linearisation, int from, int to) {
  const auto count = std::ssize(linearisation.speeds);
  return count == 0 ? 0
                    : linearisation.speeds[(to + count - 1) % count] /
                          linearisation.speeds[(from + count - 1) % count];
}

double greatest_growth(const Solution& solution, const Linearisation& linearisation) {
  const CyclicSystem& system = linearisation.system;
  const auto size = static_cast<std::size_t>(solution.states());
  double growth = 0;
  for (int k = 0; k < system.nodes; ++k) {
    growth = std::max(growth, speed_ratio(linearisation, k, k + 1));
    for (std::size_t i = 0; i < size; ++i) {
      growth = std::max(growth, largest_entry({system.block(k) + i * system.columns(), size}));
    }
  }
  return growth;
}

bool needs_new_nodes(const Shooting& shooting, const Solution& solution,
                     const Linearisation& linearisation, double earlier_growth) {
  if (solution.kind == Solution::Kind::rest || shooting.model().problem.model.is_map()) {
    return false;
  }
  const double longest = longest_segment_of(solution);
  for (int k = 0; solution.kind == Solution::Kind::undriven && k < solution.nodes(); ++k) {
    const double length = solution.length(k).amount;
    if (length > 2.5 * longest) {
      return true;
    }
  }
  return greatest_growth(solution, linearisation) > 3 * std::max(wanted_growth, earlier_growth);
}

void remove_sliding(const Solution& solution, const Linearisation& linearisation,
                    const Vector& scales, Vector& change) {
  const int count = solution.nodes();
  if (linearisation.flows.empty() || count < 2) {
    return;
  }
  const int size = solution.states();
  const int width = solution.width();
  const auto flow_at = [&](int k) { return &linearisation.flows[(k + count - 1) % count * size]; };
  Vector diagonal(count);
  Vector couplings(count);
  Vector pulls(count);
  for (int k = 0; k < count; ++k) {
    const int before = (k + count - 1) % count;
    const double time = solution.length(before).amount;
    couplings[k] = 1 / (time * time);
    for (const int end : {k, before}) {
      diagonal[end] += couplings[k];
      pulls[end] += (end == k ? -1 : 1) * change[k * width + size] / time;
    }
    for (int i = 0; i < size; ++i) {
      const double rate = flow_at(k)[i] / scales[k * width + i];
      diagonal[k] += rate * rate;
      pulls[k] -= rate * change[k * width + i] / scales[k * width + i];
    }
  }
  const Vector delays = solve_ring(diagonal, couplings, pulls);
  for (int k = 0; k < count && std::isfinite(delays[0]); ++k) {
    const int before = (k + count - 1) % count;
    for (int i = 0; i < size; ++i) {
      change[k * width + i] += delays[k] * flow_at(k)[i];
    }
    change[k * width + size] += (delays[k] - delays[before]) / solution.length(before).amount;
  }
}

bool choose_nodes(Shooting& shooting, Solution& solution, const Scales& scales,
                  std::span<Vector> directions,
                  const std::function<Solution(const Vector& direction, double multiple)>& moved) {
  const std::optional<Solution> fine = refined(shooting, solution);
  const std::optional<Linearisation> linearisation =
      fine ? shooting.linearise({*fine, shooting.value_scales(*fine, scales)}) : std::nullopt;
  std::vector<int> kept;
  for (double allowed = wanted_growth; linearisation && std::isfinite(allowed);
       allowed *= allowed) {
    if (std::ssize(kept = needed_nodes(*fine, *linearisation, allowed)) <= most_nodes) {
      break;
    }
  }
  if (kept.empty() || std::ssize(kept) > most_nodes) {
    return false;
  }
  Solution coarse = with_only(*fine, kept);
  const Vector turns = shooting.model().projection.turns(solution.initial);
  std::vector<Vector> carried;
  for (const Vector& direction : directions) {
    constexpr double multiple = 1e-6;
    const std::optional<Solution> neighbour = refined(shooting, moved(direction, multiple));
    if (!neighbour) {
      return false;
    }
    Vector& change = carried.emplace_back(with_only(*neighbour, kept).values);
    for (int k = 0; k < coarse.nodes(); ++k) {
      double* own = &change[k * coarse.width()];
      shooting.model().projection.subtract(own, coarse.node(k), turns, own);
      for (int i = 0; i < coarse.width(); ++i) {
        own[i] = (i < coarse.states() ? own[i] : own[i] - coarse.node(k)[i]) / multiple;
      }
    }
    change.insert(change.end(), direction.begin() + std::ssize(solution.values), direction.end());
  }
  std::ranges::move(carried, directions.begin());
  solution = std::move(coarse);
  return true;
}

}  // namespace chaosweep
