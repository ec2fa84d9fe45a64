#include "model/moments.hpp"

#include <algorithm>

namespace chaosweep {

/// Chan, Golub and LeVeque's formula, The American Statistician 37, 242 (1983).
Moments Moments::joined(const Moments& other) const {
  if (time <= 0 || other.time <= 0) {
    return time <= 0 ? other : *this;
  }
  const double share = other.time / (time + other.time);
  const double gap = other.mean - mean;
  return {time + other.time, mean + share * gap,
          (1 - share) * (variance + share * gap * gap) + share * other.variance,
          std::min(low, other.low), std::max(high, other.high)};
}

Moments Moments::shifted(double shift) const {
  return {time, mean + shift, variance, low + shift, high + shift};
}

Moments Moments::repeated(double count, double drift) const {
  const double travel = (count - 1) * drift;
  return {count * time, mean + travel / 2, variance + travel * (count + 1) * drift / 12,
          low + std::min(travel, 0.0), high + std::max(travel, 0.0)};
}

MomentSystem::MomentSystem(System source, std::span<const Expr> quantities)
    : system(std::move(source)) {
  using enum kernel::Moment;
  const Expr zero = system.graph().number(0);
  const Expr awake = system.add_discrete(zero);
  awake_ = system.variable_of(awake);
  for (const Expr quantity : quantities) {
    std::array<Expr, moment_count> own;
    std::ranges::generate(own, [&] { return system.add_discrete(zero); });
    firsts_.push_back(system.variable_of(own[0]));
    if (!system.is_map) {
      // It never fires, so it needs no side of its own.
      system.events.push_back({.guard = quantity,
                               .side = awake,
                               .outcome = Outcome::none,
                               .awake = awake,
                               .moments = own[0]});
      continue;
    }
    const Expr deviation = quantity - own[moment_origin];
    system.post_step.insert(system.post_step.end(),
                            {{own[moment_sum], own[moment_sum] + deviation},
                             {own[moment_squares], own[moment_squares] + deviation * deviation},
                             {own[moment_low], call(Op::min, quantity, own[moment_low])},
                             {own[moment_high], call(Op::max, quantity, own[moment_high])}});
  }
}

void MomentSystem::begin(double* variables, std::span<const double> origins) const {
  variables[awake_] = 1;
  for (std::size_t q = 0; q < firsts_.size(); ++q) {
    std::ranges::copy(
        std::array{std::isfinite(origins[q]) ? origins[q] : 0, 0.0, 0.0, HUGE_VAL, -HUGE_VAL},
        variables + firsts_[q]);
  }
}

std::vector<Moments> MomentSystem::read(const double* variables, double time) const {
  std::vector<Moments> all(firsts_.size());
  for (std::size_t q = 0; q < firsts_.size() && time > 0; ++q) {
    const double* own = variables + firsts_[q];
    const double offset = own[kernel::moment_sum] / time;
    all[q] = {time, own[kernel::moment_origin] + offset,
              std::max(own[kernel::moment_squares] / time - offset * offset, 0.0),
              own[kernel::moment_low], own[kernel::moment_high]};
  }
  return all;
}

}  // namespace chaosweep
