// The optional part of an analysis whose points are not independent: work that all tiles need
// before they begin, and work that needs all tiles.
#pragma once

#include <map>
#include <memory>

#include "analysis/tile.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

class Analysis;

/// Runs during the merge, in two passes that each see the tiles in order.
class Finisher {
 public:
  virtual ~Finisher() = default;

  virtual void gather(std::int64_t /*number*/, const Tile& /*tile*/) {}
  /// In the first pass, is shown the tiles of every analysis of the job.
  virtual void observe(const Analysis& /*analysis*/, const Tile& /*tile*/) {}
  /// Between the passes.
  virtual void conclude() {}
  virtual void relabel(std::int64_t /*number*/, Tile& /*tile*/) {}
  virtual std::vector<Table> tables() = 0;
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// The tables that a Finisher gave a result, by name.
using StoredTables = std::map<std::string, std::vector<double>>;

/// The work before the tiles is divided into tasks, whose results are journalled. They come in
/// rounds, and those of one round are independent.
class Preparation {
 public:
  virtual ~Preparation() = default;

  /// Called once the whole job is read, since any analysis may add a dimension to the grid.
  virtual void divide_into_tasks() = 0;
  /// The present round has the tasks from `first_task` up to `tasks`.
  virtual std::int64_t first_task() const { return 0; }
  virtual std::int64_t tasks() const = 0;
  /// False if only the Finisher needs the results, so that one shard of a run can do all the tasks.
  virtual bool serves_tiles() const { return true; }
  /// The task whose result a point needs.
  virtual std::int64_t task_for(std::int64_t /*point*/) const { return 0; }
  /// Must be deterministic. If the result is not `needed` by any point, an empty one will do.
  virtual Bytes run_task(const Integrator& integrator, std::int64_t task, bool needed) const = 0;
  /// Takes the results of the round's tasks, joined in order, before any tile is computed.
  virtual void adopt(std::span<const std::byte> results) = 0;
  /// After `adopt`: whether that has begun another round.
  virtual bool has_next_round() const { return false; }

  virtual std::unique_ptr<Finisher> finisher() const = 0;
  /// The names of all the tables that the Finisher may add.
  virtual std::vector<std::string> table_names() const = 0;
};

}  // namespace chaosweep
