// All the ranks of an MPI job, as a process group that rank 0 leads.
#pragma once

#include <string>

#include "sweep/process_group.hpp"

namespace chaosweep::mpi {

class Ranks final : public ProcessGroup {
 public:
  /// Starts MPI, which ends with this object.
  Ranks(int& count, char**& arguments);
  ~Ranks() override;

  int size() const override { return size_; }
  int place_on_node() const override { return place_on_node_; }
  bool leads() const override;
  void together(const std::function<void()>& step) override;
  Bytes lead(const std::function<Bytes()>& step) override;
  void deal(const Deal& deal, const std::function<void(const Tasks&)>& work) override;

 private:
  int size_ = 1;
  int place_on_node_ = 0;
  bool allows_threads_ = false;
};

struct CoreShare {
  int share;    ///< This rank's cores, divided by the number of ranks that share them.
  int threads;  ///< That, within the limits of the environment.
  int in_use;   ///< The cores of this node that its ranks may run on.
  int offered;  ///< Those that their launcher may run on.
};

/// All ranks call it.
CoreShare share_cores();

}  // namespace chaosweep::mpi
