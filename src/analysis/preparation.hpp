// The optional part of an analysis whose points are not independent: work that all tiles need
// before they begin, and work that needs all tiles.
#pragma once

#include <map>
#include <memory>

#include "analysis/tile.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

/// Runs during the merge, in two passes that each see the tiles in order.
class Finisher {
 public:
  virtual ~Finisher() = default;

  virtual void gather(std::int64_t number, const Tile& tile) = 0;
  /// Between the passes.
  virtual void conclude() = 0;
  virtual void relabel(std::int64_t number, Tile& tile) = 0;
  virtual std::vector<Table> tables() = 0;
};

/// The tables that a Finisher gave a result, by name.
using StoredTables = std::map<std::string, std::vector<double>>;

/// The work before the tiles is divided into independent tasks, whose results are journalled.
class Preparation {
 public:
  virtual ~Preparation() = default;

  /// Called once the whole job is read, since any analysis may add a dimension to the grid.
  virtual void divide_into_tasks() = 0;
  virtual std::int64_t tasks() const = 0;
  /// The task whose result a point needs.
  virtual std::int64_t task_for(std::int64_t point) const = 0;
  /// Must be deterministic. If the result is not `needed` by any point, an empty one will do.
  virtual Bytes run_task(const Integrator& integrator, std::int64_t task, bool needed) const = 0;
  /// Takes the results of all tasks, joined in order, before any tile is computed.
  virtual void adopt(std::span<const std::byte> results) = 0;

  virtual std::unique_ptr<Finisher> finisher() const = 0;
  /// The names of all the tables that the Finisher may add.
  virtual std::vector<std::string> table_names() const = 0;
};

}  // namespace chaosweep
