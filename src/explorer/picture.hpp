// Computes a job's points from a coarse lattice to ever finer ones, each point once, and sends
// them as they come. The values are those that `run` writes.
#pragma once

#include "explorer/reply.hpp"
#include "sweep/sweep.hpp"

namespace chaosweep::explorer {

struct PictureOptions {
  std::vector<std::string> variables;  ///< Those to send, if the job has them.
  int threads = 1;
  bool interpreted = false;
  bool preview = false;  ///< A small stand-in for the job that was asked for.
};

/// The job has one analysis, which the sweep has prepared. The first frame holds the grid; each
/// later one holds points by their numbers, and for basins the attractors found so far.
void send_picture(const CheckedJob& job, const Sweep& sweep, const PictureOptions& options,
                  Reply& reply);

}  // namespace chaosweep::explorer
