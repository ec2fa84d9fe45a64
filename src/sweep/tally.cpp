#include "sweep/tally.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/text.hpp"
#include "model/continuity.hpp"
#include "model/switches.hpp"

namespace chaosweep {

void Tally::add(const TileRecord& record) {
  for (std::size_t row = 0; row < record.status.size(); ++row) {
    const Status status = record.status[row];
    bool answered = status == Status::ok;
    bool undecided = false;
    for (std::size_t a = 0; a < job_.analyses.size(); ++a) {
      const Finding finding = job_.analyses[a]->finding(record.analyses[a], row);
      answered = answered || finding == Finding::answer;
      undecided = undecided || finding == Finding::open_question;
      if (const std::string_view doubt = job_.analyses[a]->doubt(record.analyses[a], row);
          status == Status::ok && !doubt.empty()) {
        ++doubts_[doubt];
      }
    }
    ++points_;
    undecided_ += undecided && status == Status::ok ? 1 : 0;
    if (!answered && status != Status::not_computed) {
      ++failures_[status];
    }
  }
}

std::string Tally::advice(Status status) const {
  const Problem& problem = *job_.problem;
  const bool has_spectrum = std::ranges::any_of(job_.analyses, [](const NamedAnalysis& analysis) {
    return analysis.name == "lyapunov" && analysis->plan().system.tangents.count > 1;
  });
  const std::string spectrum =
      has_spectrum ? ". If the model is stiff, leave out its fast directions with `exponents`" : "";
  if (status == Status::not_finite) {
    const std::string function = first_branch_point(job_.analyses[0]->plan().system);
    return "not finite or unbounded: the orbit grows without end, or a value overflows" +
           (function.empty() ? "" : " or leaves the domain of `" + function + "`") +
           (job_.settings.method.fixed_step ? "; try a shorter `step`" : "") +
           "; `chaosweep replay` shows which. If the growth does level off, give a `bound` above "
           "it" +
           spectrum;
  }
  if (status == Status::step_limit) {
    const bool switches = !problem.model.resets.empty() || !first_state_jump(problem).empty();
    return std::string("step limit: ") +
           (switches ? "an event or a jump may fire for ever at one instant, or " : "") +
           (job_.settings.method == automatic_method || job_.settings.method.implicit
                ? "the orbit is long for its fastest time scale; raise"
                : "the equations may be stiff; use the method \"auto\", or raise") +
           " `max_steps` in [integrator]" + spectrum;
  }
  return status == Status::section_not_reached
             ? "section not reached: the orbit may have come to rest, or be slower than `wait`; "
               "try another [section], or a longer `wait` there"
             : "invalid start: the point breaks `requires` or a constraint, or one of its values "
               "is not finite";
}

std::vector<std::string> Tally::warnings() const {
  std::vector<std::string> warnings;
  std::int64_t failed = 0;
  std::vector<std::string> kinds;
  std::string causes;
  for (const auto& [status, word] : status_meanings()) {
    if (failures_.contains(status)) {
      failed += failures_.at(status);
      std::ranges::replace(kinds.emplace_back(fmt::format("{} {}", failures_.at(status), word)),
                           '_', ' ');
      causes += ". Likely cause of " + advice(status);
    }
  }
  if (failed > 0) {
    warnings.push_back(fmt::format("{} of {} points failed ({}); see the variable `status`{}",
                                   failed, points_, join(kinds), causes));
  }
  // A few points on the boundaries of basins are undecided in most maps.
  if (20 * undecided_ > points_) {
    warnings.push_back(fmt::format(
        "{} of {} points are undecided: they reached no attractor. For long transients, raise "
        "`duration`. A model that conserves energy has no attractors, and one whose conserved "
        "total is swept has a continuum of them",
        undecided_, points_));
  }
  for (const auto& [doubt, count] : doubts_) {
    warnings.push_back(fmt::format("{} of {} points {}", count, points_, doubt));
  }
  return warnings;
}

}  // namespace chaosweep
