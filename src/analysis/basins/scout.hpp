// What the search for attractors works with.
#pragma once

#include "analysis/basins/field.hpp"
#include "analysis/section/returns.hpp"

namespace chaosweep {

inline constexpr int longest_cycle = 64;

struct Scout {
  const Section& section;
  const Field& field;
  const Solver& solver;

  const Space& space() const { return section.space(); }
  double accuracy() const { return solver.flow.accuracy(); }

  /// An orbit with the parameters and section of `like`, from another point.
  Course course_from(const Course& like, const double* point) const {
    Course course(like.start, space());
    course.start.state.assign(point, point + space().states());
    course.choice = like.choice;
    course.bound = like.bound;
    return course;
  }
};

/// An attractor, and the course whose track led to it.
struct Find {
  std::size_t course;
  Attractor attractor;
};

/// The attracting rest points and cycles that Newton's method finds from the ends of some courses.
/// A course need not be bound for what it finds.
std::vector<Find> find_periodic(const Scout& scout, std::span<const Course> courses,
                                std::span<const std::size_t> which);

/// The largest radius up to `most` from well beyond which all probes fall onto a periodic
/// attractor; 0 if there is none. `found_by` gives the parameters and the longest time.
double confirm_radius(const Scout& scout, const Course& found_by, const Attractor& attractor,
                      double most);

/// The aperiodic attractor that the end of a course's track lies on, if it is one: it must contract
/// volumes, keep an ensemble for as long again as the course had, and draw neighbours in. Orbits of
/// the ensemble that turned out periodic are added to `leaked`.
std::optional<Attractor> find_aperiodic(const Scout& scout, const Course& founder,
                                        std::vector<Attractor>& leaked);

/// The highest score that a track reaches in some cells.
int longest_stay(const Cells& cells, const Track& track);
/// Whether the last points of a course lie on an aperiodic attractor.
bool ends_in(const Attractor& attractor, const Course& course);

}  // namespace chaosweep
