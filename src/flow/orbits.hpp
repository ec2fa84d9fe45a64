// A queue of orbits, with the samples of their present segment.
#pragma once

#include <span>
#include <vector>

#include "flow/segments.hpp"
#include "model/system.hpp"

namespace chaosweep {

using kernel::Status;

/// One stop of an orbit.
struct Sample {
  const double* values;

  /// Since the orbit's start.
  double time() const { return values[0]; }
  bool is_crossing() const { return values[1] < kernel::mark_time; }
  /// The number of the exit taken, or -1.
  int exit() const { return values[1] < 0 ? -1 : static_cast<int>(values[1]); }
  /// As `System` orders them. An angle may lie a little outside [-pi, pi].
  const double* variables() const { return values + kernel::sample_header; }
  /// The inputs of a formula here.
  Inputs<double> inputs(const System& system, const InitialCondition& initial) const {
    return system.inputs(initial.parameters.data(), variables(), initial.time_after(time()));
  }
};

class Orbits {
 public:
  std::size_t size() const { return records_.size(); }
  bool empty() const { return records_.empty(); }
  /// Only a Flow and `plan` change these.
  std::span<const kernel::Orbit> records() const { return records_; }
  Status status(std::size_t orbit) const { return records_[orbit].status; }
  bool is_unbounded(std::size_t orbit) const {
    return records_[orbit].failure == kernel::Failure::unbounded;
  }
  double* variables_of(std::size_t orbit) { return variables.data() + orbit * variable_count; }
  double* constants_of(std::size_t orbit) { return constants.data() + orbit * constant_count; }

  /// Gives an orbit its next segment. A failed orbit stays finished.
  void plan(std::size_t orbit, const Segment& segment);
  void plan(const Segment& segment);

  int recorded(std::size_t orbit) const { return records_[orbit].recorded; }
  Sample sample(std::size_t orbit, int stop) const {
    return {samples.data() + orbit * sample_stride +
            stop * (kernel::sample_header + variable_count)};
  }

  /// From now on the kernel pauses each orbit that repeats within `gap` in these states, or in none
  /// if there are none. Meanwhile no orbit may be added or dropped.
  void watch_repeats(const std::vector<int>& compared, double gap);
  kernel::Anchor anchor(std::size_t orbit) {
    return kernel::anchor_of(anchors_.data(), static_cast<long long>(orbit),
                             static_cast<long long>(variable_count));
  }
  /// Lets a paused orbit go on with its segment. Its next anchor is at this multiple of its time.
  void resume(std::size_t orbit, double later);
  /// Adds an orbit as it stands in another queue, with no segment.
  void add_copy(const Orbits& from, std::size_t orbit);
  /// Its time since its start, in periods or as a plain time.
  double elapsed(std::size_t orbit, TimeUnit unit) const;
  /// For equations that are the same then: moves an orbit's clock, and leaves its variables.
  void shift_time(std::size_t orbit, Duration shift);
  /// Sets an orbit's clock and its count of steps back to 0.
  void rewind(std::size_t orbit, std::int64_t max_steps);

  /// Drops all orbits but those at these places, which must rise. Samples are not kept.
  void keep(std::span<const std::size_t> places);
  void clear() { keep({}); }

  std::vector<std::size_t> tags;  ///< The caller's number for each orbit.
  std::vector<double> variables;
  std::vector<double> constants;
  std::vector<double> samples;
  std::vector<double> peaks;
  std::size_t state_count = 0;
  std::size_t variable_count = 0;
  std::size_t constant_count = 0;
  std::size_t sample_stride = 0;

 private:
  friend class Flow;

  double* parameters_of(std::size_t orbit) { return parameters_.data() + orbit * parameter_count_; }

  /// Each orbit's, if it may need the constants of another form.
  std::vector<double> parameters_;
  std::size_t parameter_count_ = 0;
  std::vector<kernel::Orbit> records_;
  /// The constants that were last computed, and from what.
  std::vector<double> known_constants_;
  std::vector<double> known_parameters_;
  std::vector<double> anchors_;
  std::vector<char> compared_;
  double repeat_gap_ = 0;
};

}  // namespace chaosweep
