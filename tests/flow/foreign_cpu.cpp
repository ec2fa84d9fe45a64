// Runs a kernel that is linked with it on the orbits in a file, and prints their raw samples.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "kernels/call.hpp"

using chaosweep::kernel::Call;
using chaosweep::kernel::Orbit;

extern "C" unsigned long chaosweep_kernel(Call* call, void* memory);

namespace {

template <class T>
std::vector<T> read(std::FILE* file, double count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  values.resize(std::fread(values.data(), sizeof(T), values.size(), file));
  return values;
}

}  // namespace

int main(int /*count*/, char** words) {
  std::FILE* file = std::fopen(words[1], "rb");
  const std::vector<double> sizes = read<double>(file, 5);
  std::vector<Orbit> orbits = read<Orbit>(file, sizes[0]);
  std::vector<double> variables = read<double>(file, sizes[1]);
  const std::vector<double> constants = read<double>(file, sizes[2]);
  std::vector<double> samples(static_cast<std::size_t>(sizes[0] * sizes[3]));
  std::vector<double> peaks(variables.size());
  Call call{};
  call.peaks = peaks.data();
  call.pairs = true;
  call.orbits = orbits.data();
  call.variables = variables.data();
  call.constants = constants.data();
  call.samples = samples.data();
  call.count = static_cast<long long>(sizes[0]);
  call.sample_stride = static_cast<long long>(sizes[3]);
  call.budget = 1LL << 40;
  call.tolerance = sizes[4];
  void* memory = std::aligned_alloc(64, (chaosweep_kernel(nullptr, nullptr) / 64 + 1) * 64);
  while (!std::ranges::all_of(orbits, &Orbit::finished)) {
    chaosweep_kernel(&call, memory);
  }
  std::free(memory);
  std::fwrite(samples.data(), sizeof(double), samples.size(), stdout);
  return std::fclose(file);
}
