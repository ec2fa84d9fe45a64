#include "analysis/basins/survey.hpp"

#include <algorithm>
#include <numeric>

namespace chaosweep {
namespace {

/// The survey's orbits come this much closer than others must, to show what else comes close.
constexpr double strictness = 1.0 / 64;
constexpr double largest_radius = 0.04;
/// Newton's method is tried from this many orbits a round. It finds the same few cycles from all.
constexpr std::size_t guesses_per_round = 48;
constexpr int most_failed_founders = 8;
constexpr std::size_t longest_history = 4096;

class Survey {
 public:
  Survey(const Scout& scout, std::vector<Course> courses)
      : scout_(scout),
        space_(scout.space()),
        returns_(scout.section, scout.solver, std::move(courses)),
        fates_(returns_.courses.size(), -1) {
    catalogue_.accuracy = scout.accuracy();
  }

  Catalogue run() {
    follow();
    for (int failures = 0; const std::size_t i : open_courses()) {
      if (fates_[i] < 0 && !explain(i) && (failures == most_failed_founders || !found(i))) {
        failures = std::min(failures + 1, most_failed_founders);
      }
    }
    for (const std::size_t i : open_courses()) {
      catalogue_.doubtful =
          (!explain(i) && returns_.courses[i].fate == Course::Fate::out_of_time) ||
          catalogue_.doubtful;
    }
    for (int a = 0; a < std::ssize(catalogue_.attractors); ++a) {
      tighten(a);
    }
    return std::move(catalogue_);
  }

 private:
  std::vector<std::size_t> open_courses() const {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      if (fates_[i] < 0) {
        open.push_back(i);
      }
    }
    return open;
  }

  void follow() {
    const auto visit = [&](std::size_t i, const double* point, bool crossing) {
      fates_[i] = Capture().see(space_, catalogue_.attractors, point, crossing,
                                returns_.courses[i].choice, strictness);
      return fates_[i] >= 0;
    };
    for (int count = 32; returns_.advance(count, visit); count = std::min(2 * count, 256)) {
      std::vector<std::size_t> open = open_courses();
      // Those that have ended are looked at once, below.
      std::erase_if(open, [&](std::size_t i) { return !returns_.courses[i].moving(); });
      std::rotate(
          open.begin(),
          open.begin() + (open.empty() ? 0 : static_cast<std::ptrdiff_t>(tried_ % open.size())),
          open.end());
      open.resize(std::min(open.size(), guesses_per_round));
      tried_ += open.size();
      search(open);
      for (Course& course : returns_.courses) {
        course.track.keep_last(longest_history);
      }
    }
    std::vector<std::size_t> open = open_courses();
    std::erase_if(open, [&](std::size_t i) { return explain(i); });
    search(open);
  }

  void search(const std::vector<std::size_t>& which) {
    for (Find& find : find_periodic(scout_, returns_.courses, which)) {
      admit(std::move(find.attractor), returns_.courses[find.course]);
    }
  }

  void admit(Attractor attractor, const Course& found_by) {
    const auto same = [&](const Attractor& known) {
      return same_attractor(space_, known, attractor, scout_.accuracy());
    };
    if (std::ranges::any_of(catalogue_.attractors, same)) {
      return;
    }
    if (attractor.is_periodic()) {
      Course like = found_by;
      like.choice = attractor.choice;
      attractor.radius = confirm_radius(scout_, like, attractor,
                                        largest_radius * space_.scale(attractor.points.data()));
    }
    if (attractor.kind == Attractor::Kind::rest &&
        (catalogue_.glance == 0 || 1 / attractor.decay < catalogue_.glance)) {
      catalogue_.glance = 1 / attractor.decay;
    }
    catalogue_.attractors.push_back(std::move(attractor));
  }

  /// Gives a course that has ended the attractor that it ended on, if that is known.
  bool explain(std::size_t i) {
    const Course& course = returns_.courses[i];
    if (course.last.empty() ||
        (course.fate == Course::Fate::failed && course.status != Status::section_not_reached)) {
      return false;
    }
    for (int a = 0; a < std::ssize(catalogue_.attractors) && fates_[i] < 0; ++a) {
      const Attractor& attractor = catalogue_.attractors[a];
      const bool on_section = attractor.kind == Attractor::Kind::cycle && course.track.size() > 0;
      const bool there =
          attractor.is_periodic()
              ? attractor.distance(space_, on_section ? course.track.back() : course.last.data()) <
                    attractor.radius
              : ends_in(attractor, course);
      fates_[i] = there ? a : -1;
    }
    return fates_[i] >= 0;
  }

  /// Tries a course as the founder of an aperiodic attractor.
  bool found(std::size_t i) {
    const Course& founder = returns_.courses[i];
    if (founder.fate != Course::Fate::out_of_time) {
      return true;
    }
    std::vector<Attractor> finds;
    std::optional<Attractor> attractor = find_aperiodic(scout_, founder, finds);
    const bool confirmed = attractor.has_value();
    if (confirmed) {
      finds.push_back(std::move(*attractor));
    }
    for (Attractor& find : finds) {
      admit(std::move(find), founder);
    }
    return confirmed;
  }

  /// Makes an attractor's test strict enough to pass over every orbit that ended elsewhere.
  void tighten(int a) {
    Attractor& attractor = catalogue_.attractors[a];
    for (int b = 0; attractor.is_periodic() && b < std::ssize(catalogue_.attractors); ++b) {
      const Attractor& other = catalogue_.attractors[b];
      for (std::size_t i = 0; b != a && i < other.size(space_); ++i) {
        attractor.radius =
            std::min(attractor.radius, attractor.distance(space_, other.point(space_, i)) / 4);
      }
    }
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      const Course& course = returns_.courses[i];
      if (fates_[i] == a || (fates_[i] < 0 && course.fate != Course::Fate::failed) ||
          course.choice != attractor.choice) {
        continue;
      }
      if (!attractor.is_periodic()) {
        attractor.stay = std::max(attractor.stay, 2 * longest_stay(attractor.cells, course.track));
        continue;
      }
      for (std::size_t p = 0; p < course.track.size(); ++p) {
        attractor.radius =
            std::min(attractor.radius, attractor.distance(space_, course.track[p]) / 4);
      }
    }
  }

  const Scout& scout_;
  const Space& space_;
  Returns returns_;
  std::vector<int> fates_;  ///< Each course's attractor, or -1.
  std::size_t tried_ = 0;
  Catalogue catalogue_;
};

}  // namespace

Catalogue survey(const Scout& scout, std::vector<Course> courses) {
  return Survey(scout, std::move(courses)).run();
}

}  // namespace chaosweep
