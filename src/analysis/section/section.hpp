// Where an orbit is sampled once a cycle: the strobe of a drive, a surface that the job names, or
// for an undriven model a surface that is chosen for each orbit.
#pragma once

#include "analysis/analysis.hpp"
#include "analysis/section/space.hpp"

namespace chaosweep {

std::span<const Key> section_keys();

class Section {
 public:
  enum class Kind : std::uint8_t { strobe, surface, chosen };

  /// Reads [section], if the job has it.
  explicit Section(const AnalysisInput& input);

  Kind kind() const { return kind_; }
  const Space& space() const { return space_; }
  const System& system() const { return *system_; }
  /// Whether a section point alone determines the next one.
  bool is_map() const { return is_map_; }
  double wait(const Start& start) const { return wait_.in_returns(start); }

  /// The chosen surfaces are numbered: the maxima of each state that is not an angle, and then each
  /// angle's passes through 0, forwards and backwards. Every orbit begins with number 0.
  void choose(int choice, Start& start) const;
  /// What to try for an orbit that moved between two points without a crossing; -1 if nothing.
  int next_choice(int choice, const double* from, const double* to) const;

  /// The first `count` returns from `from` on, in periods if driven and else in time.
  Segment first_segment(const Start& start, double from, int count) const;
  /// The `count` returns after an orbit's last.
  Segment next_segment(const Start& start, const kernel::Orbit& orbit, int count) const;

  /// A sample as a point of a track.
  void read(Sample sample, double* point) const;

 private:
  void read_surface(Problem& problem, Reader& table);
  void offer_choices(Problem& problem);

  Kind kind_ = Kind::strobe;
  Space space_;
  std::optional<System> system_;
  Duration wait_;
  bool is_map_ = true;
  std::vector<int> plain_;    ///< The states that are not angles.
  std::vector<int> weights_;  ///< The parameter that switches each of them on, and then each angle.
};

}  // namespace chaosweep
