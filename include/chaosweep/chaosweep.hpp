// chaosweep as a library: load or build a job, run it, and read its result.
//
// It never prints, exits or handles a signal. Most builds of HDF5 serve one thread at a time, so
// use `run` and `Result` from one thread, and not from within the callbacks of a run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "chaosweep/error.hpp"

#pragma GCC visibility push(default)

namespace chaosweep {
inline namespace v0 {

/// The tables of a job file, with changes. It is checked as a whole by `text` and `run`.
class Job {
 public:
  /// An empty job, to be built with `set` and `sweep`.
  Job() = default;
  /// The files that it names are relative to its folder.
  static Job load(const std::filesystem::path& path);
  /// From TOML. The files that it names are relative to the current folder.
  static Job parse(const std::string& text);

  /// Sets a dotted key, such as "parameters.q".
  Job& set(const std::string& key, double value);
  /// As `--set` does: the value is TOML, or else a string.
  Job& set(const std::string& key, const std::string& value);

  /// Adds or replaces an axis: evenly spaced with both ends, or with the given values.
  Job& sweep(const std::string& name, double from, double to, std::int64_t points);
  Job& sweep(const std::string& name, const std::vector<double>& values);

  /// The whole job as TOML, with its model and defaults written out. Throws InputError.
  std::string text() const;

 private:
  friend struct Access;
  struct Tables;

  std::shared_ptr<const Tables> tables_;
  std::vector<std::string> settings_;
};

/// A variable or a coordinate of a result.
struct Array {
  std::vector<std::string> dimensions;
  std::vector<std::size_t> shape;
  std::vector<double> values;      ///< Row-major. Whole numbers are converted exactly.
  std::vector<std::string> words;  ///< In place of `values`, where the variable holds text.

  /// The value with one index for each dimension. Throws std::out_of_range.
  double at(const std::vector<std::size_t>& index) const;
};

/// An open result file. Whatever is wrong with the file or with a name is an InputError.
class Result {
 public:
  explicit Result(const std::filesystem::path& path);

  /// The variables and coordinates, in the file's order.
  std::vector<std::string> names() const;
  /// A variable's sizes, without reading it.
  std::vector<std::size_t> shape(const std::string& name) const;

  Array read(const std::string& name) const;
  /// Only `count` indices of the first dimension, from `first` on.
  Array read(const std::string& name, std::size_t first, std::size_t count) const;

  /// An attribute of a variable, such as "units" or "long_name"; "" if it has none.
  std::string attribute(const std::string& name, const std::string& attribute) const;

  /// The job that made it.
  Job job() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The callbacks run on the thread that called `run`. One that throws stops the run.
struct Options {
  int threads = 0;     ///< 0 for all that the process may use.
  std::string isa;     ///< "scalar", "avx2", "avx512" or "neon"; "" for the fastest here.
  bool force = false;  ///< Replace an existing result, or another job's unfinished work.
  /// Takes each warning that the command would print about the job or the machine.
  std::function<void(const std::string& warning)> warn;
  /// Takes the points done and their total, ten times a second. Returning false stops the run.
  std::function<bool(std::int64_t done, std::int64_t total)> progress;
  std::string device = {};  ///< "cpu" or "" for the CPU, "cuda" for an NVIDIA GPU, or "cuda:N".
};

/// `progress` stopped the run. The work so far is kept, and the same call goes on from there.
class Stopped : public RunError {
 public:
  using RunError::RunError;
};

/// Runs or resumes a job, as `chaosweep run` does. Throws InputError, RunError or Stopped.
Result run(const Job& job, const std::filesystem::path& output, const Options& options = {});

}  // namespace v0
}  // namespace chaosweep

#pragma GCC visibility pop
