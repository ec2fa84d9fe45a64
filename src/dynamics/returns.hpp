// Iterates the Poincare map of many orbits at once, a few returns at a time.
#pragma once

#include <functional>

#include "dynamics/poincare_map.hpp"
#include "dynamics/settling.hpp"

namespace chaosweep {

/// More returns than this in one segment would take too much memory for a whole tile.
inline constexpr int longest_segment = 512;

/// An orbit, as its section points show it.
struct SectionOrbit {
  enum class State : std::uint8_t {
    running,
    released,  ///< The caller needs no more of it.
    at_rest,   ///< It no longer crosses an automatic section, because it no longer moves.
    out_of_time,
    failed,
  };

  SectionOrbit(InitialCondition from, const Limits& own_limits, SectionPoints none)
      : initial(std::move(from)), limits(own_limits), points(std::move(none)) {}

  /// Makes it a new orbit, without allocating.
  void reuse(const InitialCondition& from, const Limits& own_limits);
  bool running() const { return state == State::running; }
  /// Its limits, with a budget of many times its own steps for a neighbour that runs for this time.
  Limits limits_for(double time) const;
  /// Its initial condition, even if it has since been launched again.
  InitialCondition origin() const;

  InitialCondition initial;
  Limits limits;
  Duration transient = {};
  Duration duration = {HUGE_VAL};  ///< Since its start, after which it is out of time.
  /// If not 0, the orbit is also sampled whenever it has not crossed the surface for this long.
  Duration polling_interval = {};
  int surface = 0;  ///< The number of its automatic surface.
  /// A sample in one of these boxes is its last of an `advance`.
  std::span<const kernel::Side> boxes;

  SectionPoints points;      ///< Its returns to that surface. The caller may drop early ones.
  std::int64_t returns = 0;  ///< Their number, dropped ones included.
  std::vector<double> last;  ///< Its latest sample, on the section or not, as a section point.
  State state = State::running;
  Status status = Status::ok;
  bool unbounded = false;
  double return_time = std::nan("");  ///< Between its last two returns.
  double steps_per_time = 0;
  std::vector<int> dying;  ///< As in `Settled`. Its points then hold them at a constant size.
  std::vector<double> first_state;  ///< Set once `initial` no longer holds it.
  const Scales* grid_scales =
      nullptr;  ///< If set, these stand for the scales of its initial state.
};

/// The scales at an orbit's end. A state that is dying out has none of its own, and keeps a part of
/// the scale that it began with. `earlier` is a sample to compare with, if it has few points.
Scales scales_of(const VectorField& field, const SectionOrbit& orbit,
                 const double* earlier = nullptr);

/// The scales that it began with.
Scales first_scales(const VectorField& field, const SectionOrbit& orbit);

/// Whether an orbit that hardly moves lies on a rest point, and not just on a slow manifold.
bool is_at_rest(const PoincareMap& map, const SectionOrbit& orbit, const Scales& scales);

class ReturnIterator {
 public:
  /// Is given each sample of each orbit, once `points` has it. Returns true to release the orbit.
  using Visitor = std::function<bool(std::size_t orbit, const double* point, bool on_section)>;

  /// With `settling`, an orbit that settles during the first `advance` is integrated no further:
  /// its returns are copied from one lap of its cycle. The orbits must then have no `duration`.
  ReturnIterator(const PoincareMap& map, std::vector<SectionOrbit> launched,
                 const Settling* settling = nullptr);

  /// Takes up to `count(orbit)` more samples of each running orbit. Returns false if none runs.
  bool advance(const std::function<int(const SectionOrbit&)>& count, const Visitor& visit = {});
  bool advance(int count, const Visitor& visit = {});

  std::vector<SectionOrbit> orbits;

 private:
  /// An orbit's progress since it last crossed. A wait is `PoincareSection::wait` with no crossing.
  struct Waiting {
    Duration since = {};                ///< When it last crossed, or the last wait ended.
    int waits = 0;                      ///< Those that have ended since it last crossed.
    std::vector<double> position;       ///< At the end of the last of them.
    double moved = 0;                   ///< The distance that it covered in that one.
    double last_return = std::nan("");  ///< Its time, even if it lay in the transient.
    int surfaces_tried = 0;
    double launch_time = 0;  ///< It is launched again for each new surface.
    bool first_segment = true;
  };

  /// The section points of a settled orbit in one cycle.
  struct Lap {
    SectionPoints points;
    std::vector<double> change;  ///< Of each value of a point, from one lap to the next.
    std::size_t next = 0;        ///< Counts on through the later laps.
  };

  void launch(std::size_t orbit);
  Duration first_located(std::size_t orbit) const;
  void run_laps(const Settling::Outcomes& outcomes);
  void record_lap(std::size_t index, const Settled& settled, const Orbits& laps, std::size_t place);
  void repeat_lap(std::size_t index, int count, const Visitor& visit);
  /// Takes the sample in the orbit's `last`. Returns false if it lies in the transient.
  bool take_sample(std::size_t index, bool on_section, const Visitor& visit);
  Segment next_segment(std::size_t place, int count);
  /// These two return true if the orbit must be launched again, on another surface.
  bool take_samples(std::size_t place, const Visitor& visit);
  bool end_wait(SectionOrbit& orbit, Waiting& waiting) const;

  PoincareMap map_;
  const Settling* settling_;
  Orbits queue_;
  std::vector<Waiting> waiting_;
  std::vector<std::optional<Lap>> laps_;  ///< Empty, or one for each orbit.
};

}  // namespace chaosweep
