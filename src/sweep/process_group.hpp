// Processes that share one run, and take its tasks on demand. Every member makes the same calls in
// the same order. This base class is a group of one process, and mpi::Ranks is a larger one.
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
    std::int64_t count;  ///< The approximate number of tasks.

    int threads;                       ///< How many tasks this member runs at once.
    Monitor& monitor;                  ///< When one member stops, all do.
    std::atomic<std::int64_t>& tally;  ///< A progress count. The leader's sums all members'.
  };

  ProcessGroup() = default;
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  virtual ~ProcessGroup() = default;

  virtual int size() const { return 1; }
  /// From 0, among the members on this node.
  virtual int place_on_node() const { return 0; }
  virtual bool leads() const { return true; }

  /// Every member runs `step`. If it throws on one, it throws on all.
  virtual void together(const std::function<void()>& step) { step(); }
  /// Only the leader runs `step`, and every member gets its result or its error.
  virtual Bytes lead(const std::function<Bytes()>& step) { return step(); }
  /// Every member runs `work`, which draws its tasks from the leader.
  virtual void deal(const Deal& deal, const std::function<void(const Tasks&)>& work) {
    work(deal.tasks);
  }
};

}  // namespace chaosweep
