// The Lyapunov exponents of a cycle, from two laps of its tangent vectors.
#pragma once

#include <array>
#include <optional>
#include <vector>

namespace chaosweep {

/// Tangent vectors at one point of a cycle, after the Gram-Schmidt process.
struct Frame {
  std::vector<std::vector<double>> vectors;
  std::vector<double> growth;  ///< The logarithm of each one's, since the frame a lap before.
};

/// The logarithm of the modulus of each vector's Floquet multiplier; nothing if the frames have not
/// converged. A vector converges to a direction, or two to a plane in which they may keep turning.
/// In a plane, the three places of the first give its multipliers by the Cayley-Hamilton theorem.
std::optional<std::vector<double>> floquet_exponents(const std::array<Frame, 3>& frames);

}  // namespace chaosweep
