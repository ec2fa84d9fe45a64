// What is timed, and how its error is measured. docs/performance.md gives the method.
#pragma once

#include <string>
#include <vector>

#include "backends/engine.hpp"
#include "job/job.hpp"

namespace chaosweep::bench {

class Workload {
 public:
  /// `job` has one analysis, whose system is the one timed.
  Workload(std::string label, const std::string& job, double length);

  const System& system() const { return job_.analyses[0]->plan().system; }
  /// The initial conditions of the orbits that are timed, for `length` periods or units of time.
  const std::vector<InitialCondition>& starts() const { return starts_; }
  /// Those from which the error is measured, and their outcomes by a reference in long double.
  const std::vector<InitialCondition>& probes() const { return probes_; }
  const std::vector<std::vector<double>>& answers() const { return answers_; }
  bool has_exits() const { return !system().events.empty(); }

  void run(const Flow& flow, Monitor& monitor) const;
  /// The probes' states one period or unit of time later under this flow, or their exit times.
  std::vector<std::vector<double>> outcomes(const Flow& flow) const;
  /// The worst absolute error.
  double error(const std::vector<std::vector<double>>& results) const;

  const std::string name;
  const double length;

 private:
  CheckedJob job_;
  std::vector<InitialCondition> starts_;
  std::vector<InitialCondition> probes_;
  std::vector<std::vector<double>> answers_;
};

const std::vector<std::string>& workload_names();
/// Built on first use.
const Workload& workload(const std::string& name);

/// A workload as JSON, for the peers that run in Python.
std::string export_workload(const Workload& workload);

}  // namespace chaosweep::bench
