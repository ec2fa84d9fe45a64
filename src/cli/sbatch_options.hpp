// The options that the user gives `submit` for sbatch, and which job gets which.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace chaosweep::cli {

class SbatchOptions {
 public:
  enum class Concern : std::uint8_t { other, refused, dropped, cores, gpus, cluster };

  /// Refuses those that `submit` must set itself.
  explicit SbatchOptions(const std::vector<std::string>& words);

  /// All but --quiet, which would hide the job's id.
  std::vector<std::string> for_shards() const { return without(Concern::dropped); }
  /// Those for the shards, without the ones that ask for more than one core.
  std::vector<std::string> for_merge() const { return without(Concern::cores); }
  bool asks_for_gpus() const;
  /// The cluster that they or the environment name; "" for the local one.
  std::string cluster() const;

 private:
  struct Option {
    Concern concern;
    std::string value;
    std::vector<std::string> words;
  };

  std::vector<std::string> without(Concern concern) const;

  std::vector<Option> options_;
};

}  // namespace chaosweep::cli
