// What evenly spaced samples of a signal say about its frequencies.
#pragma once

#include <complex>
#include <span>
#include <vector>

namespace chaosweep {

/// The work of a transform is about the number of samples times this.
std::int64_t largest_prime_factor(std::int64_t samples);

/// One-sided amplitudes under a Hann window. They have the same bits on every machine.
class HannSpectrum {
 public:
  explicit HannSpectrum(std::int64_t samples);

  /// For the bins from 0 to half the number of samples. Bin 0 holds the size of the mean under the
  /// window, which is taken out first so that it does not leak into bin 1.
  std::vector<double> amplitudes(std::span<const double> samples) const;

 private:
  std::vector<std::complex<double>> roots_;  ///< exp(-2 pi i k / samples)
};

struct SpectralLine {
  double bin;  ///< With its fraction.
  double amplitude;
};

/// The strongest line of those amplitudes, apart from the mean.
SpectralLine strongest_line(std::span<const double> amplitudes);

/// The Shannon entropy of the power in the bins from 1 on, over that of equal powers.
double spectral_entropy(std::span<const double> amplitudes);

/// The value of a signal between its samples, by Whittaker and Shannon's formula under a window. It
/// is right for frequencies up to 0.8 of Nyquist's.
class Interpolator {
 public:
  /// The samples that it needs on each side.
  static constexpr int reach = 16;

  /// For the time that lies this part of the spacing after a sample.
  explicit Interpolator(double fraction);
  double after(const double* sample) const;

 private:
  std::vector<double> weights_;
};

}  // namespace chaosweep
