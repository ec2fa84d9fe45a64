#include "dynamics/newton.hpp"

#include <algorithm>

namespace chaosweep {

void Newton::step(const Matrix& matrix, const std::vector<double>& residual) {
  const std::optional<std::vector<double>> change = solve(matrix, residual);
  if (!change) {
    return give_up();
  }
  const double length = std::max(std::ranges::max(*change), -std::ranges::min(*change));
  const double scale = space_->scale(point_.data());
  std::ranges::transform(point_, *change, point_.begin(), std::plus());
  space_->wrap(point_.data());
  if (length <= criteria_.tolerance * scale) {
    state_ = State::converged;
  } else if (length >= criteria_.max_step * scale || ++iterations_ == criteria_.max_iterations) {
    give_up();
  }
}

}  // namespace chaosweep
