// Many orbits, followed from one return to the section to the next, in rounds.
#pragma once

#include <limits>

#include "analysis/section/section.hpp"

namespace chaosweep {

/// More returns than this in one leg would take too much memory for a whole tile.
inline constexpr int longest_segment = 512;

/// One orbit among the returns.
struct Course {
  enum class Fate : std::uint8_t {
    moving,
    released,  ///< Its owner has seen enough.
    at_rest,   ///< It has stopped crossing a chosen section, because it has stopped.
    out_of_time,
    failed,
  };

  Course(Start from, const Space& space) : start(std::move(from)), track(space) {}
  Course(Start from, Track so_far) : start(std::move(from)), track(std::move(so_far)) {}

  Start start;
  double transient = 0;  ///< These three are in periods if driven, and else in time.
  double limit = std::numeric_limits<double>::infinity();
  double glance = 0;  ///< If not 0, the orbit is also shown after this long without a crossing.
  double bound = 0;   ///< If not 0, a state beyond this fails the orbit as escaped.
  int choice = 0;

  Track track;             ///< Its returns to the present choice of section; the owner may trim it.
  std::int64_t count = 0;  ///< Their number.
  std::vector<double> last;  ///< The latest point shown, on the section or not.
  Fate fate = Fate::moving;
  Status status = Status::ok;
  bool passed_bound = false;

  /// Makes it a new course but for its start, and keeps its memory.
  void renew() {
    Course fresh(std::move(start), std::move(track));
    fresh.track.keep_last(0);
    fresh.last = std::move(last);
    fresh.last.clear();
    *this = std::move(fresh);
  }

  bool moving() const { return fate == Fate::moving; }
};

class Returns {
 public:
  /// Sees each point of each orbit, after the track has. Returns true to release the orbit.
  using Visitor = std::function<bool(std::size_t course, const double* point, bool crossing)>;

  Returns(const Section& section, const Solver& solver, std::vector<Course> launched);

  /// Gives each moving orbit up to `count(course)` more stops. Returns false if none is moving.
  bool advance(const std::function<int(const Course&)>& count, const Visitor& visit = {});
  bool advance(int count, const Visitor& visit = {});

  std::vector<Course> courses;

 private:
  /// An orbit's time away from the section.
  struct Absence {
    std::vector<double> checkpoint;
    double since = 0;
    double moved = 0;
    int waits = 0;
    int choices = 0;
    double origin = 0;  ///< The time at which the orbit was last launched.
    bool fresh = true;
  };

  void launch(std::size_t course);
  /// Returns true if the orbit must be launched again, with another choice.
  bool take_samples(std::size_t place, const Visitor& visit);
  bool review_absence(Course& course, Absence& absence) const;

  const Section& section_;
  const Solver& solver_;
  Orbits orbits_;
  std::vector<Absence> absences_;
};

}  // namespace chaosweep
