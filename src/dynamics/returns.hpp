// Iterates the Poincare map of many orbits at once, a few returns at a time.
#pragma once

#include <functional>

#include "dynamics/poincare_map.hpp"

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

  InitialCondition initial;
  Limits limits;
  Duration transient = {};
  Duration duration = {HUGE_VAL};  ///< Since its start, after which it is out of time.
  /// If not 0, the orbit is also sampled whenever it has not crossed the surface for this long.
  Duration polling_interval = {};
  int surface = 0;  ///< The number of its automatic surface.

  SectionPoints points;      ///< Its returns to that surface. The caller may drop early ones.
  std::int64_t returns = 0;  ///< Their number, dropped ones included.
  std::vector<double> last;  ///< Its latest sample, on the section or not, as a section point.
  State state = State::running;
  Status status = Status::ok;
  bool passed_bound = false;
};

class ReturnIterator {
 public:
  /// Is given each sample of each orbit, once `points` has it. Returns true to release the orbit.
  using Visitor = std::function<bool(std::size_t orbit, const double* point, bool on_section)>;

  ReturnIterator(const PoincareMap& map, std::vector<SectionOrbit> launched);

  /// Takes up to `count(orbit)` more samples of each running orbit. Returns false if none runs.
  bool advance(const std::function<int(const SectionOrbit&)>& count, const Visitor& visit = {});
  bool advance(int count, const Visitor& visit = {});

  std::vector<SectionOrbit> orbits;

 private:
  /// An orbit's progress since it last crossed. A wait is `PoincareSection::wait` with no crossing.
  struct Waiting {
    Duration since = {};           ///< When it last crossed, or the last wait ended.
    int waits = 0;                 ///< Those that have ended since it last crossed.
    std::vector<double> position;  ///< At the end of the last of them.
    double moved = 0;              ///< The distance that it covered in that one.
    int surfaces_tried = 0;
    double launch_time = 0;  ///< It is launched again for each new surface.
    bool first_segment = true;
  };

  void launch(std::size_t orbit);
  Segment next_segment(std::size_t place, int count);
  /// These two return true if the orbit must be launched again, on another surface.
  bool take_samples(std::size_t place, const Visitor& visit);
  bool end_wait(SectionOrbit& orbit, Waiting& waiting) const;

  PoincareMap map_;
  Orbits queue_;
  std::vector<Waiting> waiting_;
};

}  // namespace chaosweep
