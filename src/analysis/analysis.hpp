// An analysis is plain host code that drives one Flow. It declares its own keys and variables, so
// storage, sharding and the command line know none by name.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "analysis/bytes.hpp"
#include "analysis/follow.hpp"
#include "analysis/offsets.hpp"
#include "analysis/variable.hpp"
#include "flow/flow.hpp"

namespace chaosweep {

struct Solver {
  const Flow& flow;
  Monitor& monitor;

  void run(Orbits& orbits) const { flow.run(orbits, monitor); }
};

/// What one analysis yields for some points, a row for each.
struct Tile {
  Tile(const std::vector<Variable>& variables, std::vector<std::int64_t> numbers);

  std::vector<std::int64_t> points;
  std::vector<Column> columns;
  std::vector<Status> status;
  Bytes blob;  ///< For the analysis's Finisher.
};

/// Orbits to compute, and the rows of the tile that they belong to. An analysis that can follow a
/// line leaves each orbit's final state, and the drive's phase then, in its start.
struct Batch {
  std::vector<Start> starts;
  std::vector<std::size_t> rows;
};

/// The part of an analysis that needs all tiles. Each pass sees them in order.
class Finisher {
 public:
  virtual ~Finisher() = default;
  virtual void gather(std::int64_t tile, const Tile& values) = 0;
  /// Between the passes.
  virtual void conclude() = 0;
  virtual void relabel(std::int64_t number, Tile& tile) = 0;
  virtual std::vector<Table> tables() = 0;
};

/// The tables that a Finisher gave a result, by name.
using StoredTables = std::map<std::string, std::vector<double>>;

/// How long, and how densely, an orbit is recorded as a trajectory.
struct Recording {
  /// With samples enough to draw it, and one on every strobe.
  static Recording of(double duration, bool in_periods);

  double duration;
  bool in_periods;
  std::int64_t samples;
};

enum class Verdict : std::uint8_t { agrees, differs, not_comparable };

class Analysis {
 public:
  explicit Analysis(const Problem& source) : problem(source) {}
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  virtual ~Analysis() = default;

  /// Called once all analyses are read, since one may add a dimension to the grid.
  virtual void take_grid() {}

  /// Work that all tiles share comes in this many independent pieces, which are journalled.
  virtual std::int64_t pieces() const { return 0; }
  /// The piece that a point needs.
  virtual std::int64_t piece_for(std::int64_t /*point*/) const { return 0; }
  /// Must be deterministic. Where no point will need the piece, a stand-in will do.
  virtual Bytes prepare(const Solver& /*solver*/, std::int64_t /*piece*/, bool /*needed*/) const {
    return {};
  }
  /// Takes all the pieces, joined in order, before any tile is computed.
  virtual void adopt(std::span<const std::byte> /*prepared*/) {}

  virtual void compute(const Solver& solver, Batch& batch, Tile& tile) const = 0;
  virtual std::unique_ptr<Finisher> finisher() const { return nullptr; }

  /// The time that a point's orbit runs, at most or typically.
  virtual double span(const Start& start) const = 0;

  /// The part of a point's orbit that `replay` shows.
  virtual Recording recording(const Start& start) const;

  /// Whether two computations of a row agree in all that a sound one gets right.
  virtual bool agree(const Tile& a, const Tile& b, std::size_t row) const = 0;
  /// A row is comparable if references from slightly different starts agree with each other.
  virtual Verdict judge(const Tile& stored, std::span<const Tile> references,
                        std::size_t row) const;
  /// Gives a fresh tile the labels of a finished result.
  virtual void relabel_as(const StoredTables& /*stored*/, Tile& /*tile*/) const {}

  const Problem& problem;
  std::optional<System> system;
  std::vector<Variable> variables;
  std::vector<Table> tables;             ///< Coordinates, and what else is known before the run.
  std::vector<std::string> final_names;  ///< Of the tables that its Finisher may add.
  Follow follow = Follow::none;
  bool uses_section = false;
  bool has_twin = false;
  bool ends_early = false;  ///< Orbits end at very different times.
  OffsetSize offset;        ///< Between twins.
};

/// What an analysis is read from.
struct AnalysisInput {
  Problem& problem;
  Reader& table;
  Value& job;
};

/// What the explorer sweeps when a map is first chosen. Its menu lists the maps in this order.
enum class MapAxes : std::uint8_t { initial_conditions, parameters, either };

/// An analysis as the explorer offers it: a map of its first variable that has a role and is not
/// secondary.
struct MapOffer {
  std::string_view title = {};  ///< In the menu. Without one, the analysis is not offered.
  MapAxes axes = MapAxes::either;
  bool reads_section = false;  ///< The keys of [section] are offered beside its own.
  /// Optional: values of its keys that give a map in seconds, where the defaults take minutes.
  Value::Table (*quick_settings)(const Problem&) = nullptr;
};

/// A duration of about so many oscillations, for `quick_settings`.
Value about_cycles(const Problem& problem, int cycles);

struct AnalysisKind {
  std::string_view name;  ///< Its table in a job.
  std::string_view help;
  std::span<const Key> keys;
  std::unique_ptr<Analysis> (*read)(const AnalysisInput&);
  MapOffer map = {};
};

template <class T>
std::unique_ptr<Analysis> read_analysis(const AnalysisInput& input) {
  return std::make_unique<T>(input);
}

/// Results that differ by less than this, relative to max(1, their size), are the same.
inline constexpr double same_result = 1e-4;

bool near(double a, double b, double tolerance = same_result);

/// Puts a batch's orbits into a queue, tagged with their places in the batch.
Orbits launch_all(const Solver& solver, const Batch& batch);

/// A leg with `stops` stops from `from` to `from + length`, in periods if the orbit is driven.
Segment even_stops(const Start& start, double from, double length, int stops);

/// The inputs of a formula at a sample of an orbit.
Inputs<double> inputs_at(const System& system, const Start& start, Sample sample);

}  // namespace chaosweep
