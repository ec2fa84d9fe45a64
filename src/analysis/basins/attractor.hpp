// An attractor, with the test that says when an orbit has been captured by it.
#pragma once

#include <optional>

#include "analysis/basins/cells.hpp"
#include "analysis/bytes.hpp"

namespace chaosweep {

struct Attractor {
  /// The values are those of the variable `attractor_kind`.
  enum class Kind : std::uint8_t { rest, cycle, torus, chaos };

  bool is_periodic() const { return period > 0; }
  std::size_t size(const StateSpace& space) const { return points.size() / space.states(); }
  const double* point(const StateSpace& space, std::size_t i) const {
    return &points[i * space.states()];
  }
  const double* scales_at(const StateSpace& space, std::size_t i) const {
    return &scales[scales.size() == points.size() ? i * space.states() : 0];
  }
  /// To the nearest of its points.
  double distance(const StateSpace& space, const double* from) const;

  void write(Bytes& out) const;
  /// Whether a periodic one captures a point, with its radius multiplied by a factor.
  bool captures(const StateSpace& space, const double* from, double radius_factor = 1) const;
  /// Whether a point lies in the cells of an aperiodic one.
  bool covers(const StateSpace& space, const double* from) const;

  static Attractor read(ByteReader& in, const StateSpace& space);

  Kind kind = Kind::rest;
  int period = 0;   ///< 0 if aperiodic.
  int surface = 0;  ///< The section that its points lie on.
  double lyapunov = 0;
  double decay = 0;  ///< If periodic: the rate at which nearby orbits converge to it.
  std::vector<double> winding = {};
  std::vector<double> points = {};  ///< All of a cycle's, or a sample.

  Scales scales = {};  ///< At each point of a periodic one; one set for an aperiodic one.
  /// Rows of weights, which a captured point's scaled offset must be orthogonal to: conserved
  /// totals.
  std::vector<double> totals = {};
  /// For a rest point that attracts from one side only: the sign of each state's offset, or 0.
  std::vector<double> sides = {};
  double dead_time = 0;  ///< A cycle's, as in `Shot`. It is not stored.
  double radius = 0;     ///< A periodic one captures what comes this close.
  Cells cells = {};      ///< An aperiodic one captures at `capture_score`; see `next_score`.
  int capture_score = 0;
};

/// Appends the coordinates in which cells are laid: scaled, wrapped, and without neutral
/// directions.
void append_coordinates(const StateSpace& space, const double* point, const Scales& scales,
                        std::vector<double>& out);

/// Whether the two are the same attractor. `accuracy` is the integrator's.
bool same_attractor(const StateSpace& space, const Attractor& a, const Attractor& b,
                    double accuracy);

/// Boxes that hold all that the periodic ones among these attractors capture.
std::vector<kernel::Side> capture_boxes(const StateSpace& space,
                                        std::span<const Attractor> attractors);

/// The attractors of one slice of the grid, as far as its survey found them.
struct Catalogue {
  void write(Bytes& out) const;
  static Catalogue read(ByteReader& in, const StateSpace& space);

  std::vector<Attractor> attractors;
  std::vector<kernel::Side> boxes;  ///< As `capture_boxes`, once it has been read.
  Scales scales;                    ///< The largest at the survey's initial conditions.
  /// The conserved totals vary so much over the slice that its attractors cannot be listed.
  bool is_continuum = false;
  double accuracy = 0;
  double polling_interval = 0;          ///< How often to sample an orbit that makes no crossing.
  bool has_unexplained_orbits = false;  ///< Some survey orbits ran out of time with no attractor.
};

/// Tests one orbit for capture by the attractors of a catalogue, and keeps its scores.
class Capture {
 public:
  /// Takes the orbit's next point, and returns the attractor that captures it, or -1. Radii are
  /// multiplied by `radius_factor`, and capture scores divided by it.
  int update(const StateSpace& space, std::span<const Attractor> attractors, const double* point,
             bool on_section, int surface, double radius_factor = 1);
  /// The same, but it first rejects a point outside all of the catalogue's `boxes`.
  int update(const StateSpace& space, const Catalogue& catalogue, const double* point,
             bool on_section, int surface);

 private:
  std::vector<int> scores_;
};

/// A score rises by 1 for a point inside an attractor's cells. For one outside it falls by 8, and
/// is not reset, since the attractor visits some cells too rarely to have them listed.
int next_score(int score, bool inside);

}  // namespace chaosweep
