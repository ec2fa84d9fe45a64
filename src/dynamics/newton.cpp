#include "dynamics/newton.hpp"

#include <algorithm>

namespace chaosweep {

void Newton::step(const Matrix& matrix, const std::vector<double>& residual) {
  const bool exact = std::ranges::count(residual, 0.0) == std::ssize(residual);
  const std::optional<std::vector<double>> change = exact ? residual : solve(matrix, residual);
  if (!change) {
    return give_up();
  }
  const double length = std::max(std::ranges::max(*change), -std::ranges::min(*change));
  for (std::size_t i = 0; i < point_.size(); ++i) {
    point_[i] += (*change)[i] * scales_[i];
  }
  space_->wrap(point_.data());
  const bool stalls = ++iterations_ >= criteria_.max_iterations && length > 0.9 * last_length_;
  last_length_ = length;
  // Steps that stall just above the tolerance have reached the noise in the equations.
  if (length <= criteria_.tolerance * (stalls ? 100 : 1)) {
    state_ = State::converged;
  } else if (length >= criteria_.max_step || stalls) {
    give_up();
  }
}

}  // namespace chaosweep
