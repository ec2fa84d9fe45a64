#include "analysis/section/returns.hpp"

#include <algorithm>
#include <cmath>

namespace chaosweep {
namespace {

using Fate = Course::Fate;

/// An orbit that creeps to rest is given this many waits, as long as it slows down.
constexpr int most_waits = 16;

double unit_of(const Start& start) {
  return start.period > 0 ? start.period : 1;
}

}  // namespace

Returns::Returns(const Section& section, const Solver& solver, std::vector<Course> launched)
    : courses(std::move(launched)), section_(section), solver_(solver), absences_(courses.size()) {
  orbits_.records.reserve(courses.size());
  for (std::size_t i = 0; i < courses.size(); ++i) {
    section_.choose(courses[i].choice, courses[i].start);
    absences_[i].since = courses[i].transient;
    launch(i);
  }
}

void Returns::launch(std::size_t course) {
  const double bound = courses[course].bound > 0 ? courses[course].bound : HUGE_VAL;
  solver_.flow.launch(orbits_, courses[course].start, {bound, solver_.flow.settings().max_steps},
                      course);
}

bool Returns::advance(int count, const Visitor& visit) {
  return advance([count](const Course& /*course*/) { return count; }, visit);
}

bool Returns::advance(const std::function<int(const Course&)>& count, const Visitor& visit) {
  std::vector<std::size_t> kept;
  for (std::size_t place = 0; place < orbits_.size(); ++place) {
    if (courses[orbits_.tags[place]].moving()) {
      kept.push_back(place);
    }
  }
  orbits_.keep(kept);
  if (kept.empty()) {
    return false;
  }
  for (std::size_t place = 0; place < orbits_.size(); ++place) {
    const Course& course = courses[orbits_.tags[place]];
    Absence& absence = absences_[orbits_.tags[place]];
    Segment segment =
        absence.fresh
            ? section_.first_segment(course.start, absence.choices == 0 ? course.transient : 0,
                                     count(course))
            : section_.next_segment(course.start, orbits_.records[place], count(course));
    absence.fresh = absence.fresh && segment.stops == 0;
    segment.until = course.limit - absence.origin;
    if (segment.watch == Watch::time && segment.stops > 0) {
      segment.stops = static_cast<int>(
          std::clamp<double>(std::floor(course.limit) - segment.from + 1, 1, segment.stops));
    } else if (course.glance > 0) {
      segment.spacing = std::min(course.glance, segment.spacing);
      segment.outlasts_wait = true;
    }
    orbits_.plan(place, segment);
  }
  solver_.run(orbits_);

  kept.clear();
  std::vector<std::size_t> again;
  for (std::size_t place = 0; place < orbits_.size(); ++place) {
    if (take_samples(place, visit)) {
      again.push_back(orbits_.tags[place]);
    } else {
      kept.push_back(place);
    }
  }
  orbits_.keep(kept);
  for (const std::size_t course : again) {
    launch(course);
  }
  return true;
}

bool Returns::take_samples(std::size_t place, const Visitor& visit) {
  const std::size_t index = orbits_.tags[place];
  Course& course = courses[index];
  Absence& absence = absences_[index];
  const kernel::Orbit& record = orbits_.records[place];
  course.last.resize(course.track.stride());
  course.track.make_room(record.recorded);
  for (int stop = 0; stop < record.recorded && course.moving(); ++stop) {
    const Sample sample = orbits_.sample(place, stop);
    section_.read(sample, course.last.data());
    course.last.back() += absence.origin;
    const double now = course.last.back() / unit_of(course.start);
    const bool crossing = sample.is_crossing() || record.segment.watch == Watch::time;
    if (crossing) {
      course.track.add(course.last.data());
      ++course.count;
      absence.since = now;
      absence.waits = 0;
    }
    if (visit && visit(index, course.last.data(), crossing)) {
      course.fate = Fate::released;
    } else if (!crossing && now - absence.since >= section_.wait(course.start) * (1 - 1e-9) &&
               review_absence(course, absence)) {
      return true;
    }
  }
  const double end =
      record.segment.watch == Watch::time ? std::floor(course.limit) : record.segment.until;
  if (course.moving() && record.status != Status::ok) {
    course.fate = Fate::failed;
    course.status = record.status;
    course.passed_bound = record.passed_bound;
  } else if (course.moving() && record.last_stop >= end) {
    course.fate = Fate::out_of_time;
  }
  return false;
}

bool Returns::review_absence(Course& course, Absence& absence) const {
  const Space& space = section_.space();
  const double* point = course.last.data();
  int choice = -1;
  if (section_.kind() == Section::Kind::chosen) {
    double moved = std::numeric_limits<double>::infinity();
    if (absence.waits++ > 0) {
      moved = space.distance(absence.checkpoint.data(), point);
      for (std::size_t a = 0; a < space.angles().size(); ++a) {
        moved =
            std::max(moved, std::abs(turns_between(space, absence.checkpoint.data(), point, a)));
      }
    }
    if (moved <= std::max(1e-8, 100 * solver_.flow.accuracy()) * space.scale(point)) {
      course.fate = Fate::at_rest;
      return false;
    }
    choice = absence.waits == 1
                 ? -1
                 : section_.next_choice(course.choice, absence.checkpoint.data(), point);
    const bool slowing =
        absence.waits == 1 || (moved < absence.moved / 2 && (absence.waits > 2 || moved < 1));
    absence.checkpoint = course.last;
    absence.moved = moved;
    absence.since = course.last.back();
    if (slowing && absence.waits < most_waits) {
      return false;
    }
  }
  if (choice < 0 || ++absence.choices > 2 * space.states()) {
    course.fate = Fate::failed;
    course.status = Status::section_not_reached;
    return false;
  }
  course.choice = choice;
  section_.choose(choice, course.start);
  course.start.state.assign(point, point + space.states());
  course.track.keep_last(0);
  course.count = 0;
  absence.origin = course.last.back();
  absence.waits = 0;
  absence.fresh = true;
  return true;
}

}  // namespace chaosweep
