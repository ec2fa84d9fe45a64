// Processes that share one run, and take its work on demand. Every member makes the same calls in
// the same order. This class is the team of one, and MPI makes a larger one.
#pragma once

#include <functional>
#include <optional>

#include "analysis/bytes.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

class ProcessGroup {
 public:
  /// The next task, if any. Never called from two threads at once.
  using Tasks = std::function<std::optional<Bytes>()>;

  struct Deal {
    // On the leader only:
    Tasks tasks;
    std::int64_t count;  ///< Roughly how many there are.

    int threads;                       ///< The tasks that this member works on at once.
    Monitor& monitor;                  ///< When one member stops, all do.
    std::atomic<std::int64_t>& tally;  ///< What a member adds to it, the leader's gains too.
  };

  ProcessGroup() = default;
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  virtual ~ProcessGroup() = default;

  virtual int size() const { return 1; }
  virtual bool leads() const { return true; }

  /// Every member takes the step. If it throws on one, it throws on all.
  virtual void together(const std::function<void()>& step) { step(); }
  /// The leader takes the step, and every member gets its result or its error.
  virtual Bytes lead(const std::function<Bytes()>& step) { return step(); }
  /// Every member works together on tasks that come from the leader.
  virtual void deal(const Deal& deal, const std::function<void(const Tasks&)>& work) {
    work(deal.tasks);
  }
};

}  // namespace chaosweep
