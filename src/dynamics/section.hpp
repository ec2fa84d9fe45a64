// A Poincare section: where an orbit is sampled once a cycle.
#pragma once

#include <cstdint>

#include "dynamics/section_points.hpp"
#include "dynamics/vector_field.hpp"
#include "flow/orbits.hpp"
#include "model/system.hpp"

namespace chaosweep {

class PoincareSection {
 public:
  enum class Kind : std::uint8_t {
    stroboscopic,  ///< Once in each period of the drive.
    surface,       ///< At the crossings of a given surface, or at an event.
    automatic,     ///< For an undriven model: a surface that is chosen for each orbit.
  };

  static PoincareSection stroboscopic(const Problem& problem);
  /// A surface that is crossed in `direction`: 1 up, -1 down, 0 both. `wait` is the longest
  /// time between crossings.
  static PoincareSection surface(const Problem& problem, const Surface& surface, int direction,
                                 SweptDuration wait);
  /// The state just before each of the model's resets for which `chosen` is true.
  static PoincareSection events(const Problem& problem,
                                const std::function<bool(const Reset&)>& chosen,
                                SweptDuration wait);
  /// Adds to the problem the hidden parameters by which each orbit selects its surface.
  static PoincareSection automatic(Problem& problem, SweptDuration wait);

  Kind kind() const { return kind_; }
  const StateSpace& space() const { return space_; }
  const VectorField& field() const { return field_; }
  /// The equations, with the surface as an event.
  const System& system() const { return system_; }
  /// Whether a section point alone determines the next one.
  bool defines_map() const;
  Duration wait(const InitialCondition& initial) const { return wait_.in_ticks(initial); }

  /// The automatic surfaces are numbered: the maxima of each state that is not an angle, and then
  /// each angle's passes through 0, forwards and backwards. Every orbit begins with number 0.
  void select_surface(int surface, InitialCondition& initial) const;
  /// Whether an automatic surface is that of an angle which shares a common shift with others. The
  /// number of returns to it then depends on that shift.
  bool drifts(int surface) const;
  /// The surface to try for an orbit that moved between two points without crossing its own; -1 if
  /// none is left.
  int next_surface(int surface, const double* from, const double* to) const;

  /// The first `count` returns from `from` on.
  Segment first_returns(const InitialCondition& initial, Duration from, int count) const;
  /// The `count` returns after an orbit's last.
  Segment next_returns(const InitialCondition& initial, const kernel::Orbit& orbit,
                       int count) const;
  /// Whether a sample of such a segment is a return, and not the end of a wait.
  bool is_return(Sample sample) const {
    return kind_ == Kind::stroboscopic || sample.is_crossing();
  }
  /// Writes a sample in the form of a section point.
  void read(Sample sample, double* point) const;

 private:
  PoincareSection(Kind kind, const Problem& problem, SweptDuration wait);

  Kind kind_;
  StateSpace space_;
  VectorField field_;
  System system_;
  SweptDuration wait_;
  /// The parameter that selects each state that is not an angle, and then each angle.
  std::vector<int> selectors_;
};

}  // namespace chaosweep
