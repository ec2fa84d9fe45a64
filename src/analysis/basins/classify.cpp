#include "analysis/basins/classify.hpp"

#include <algorithm>
#include <numeric>

namespace chaosweep {
namespace {

using Fate = Course::Fate;

constexpr std::size_t kept_history = 256;
/// Most orbits are captured within a few returns, and none should run far past its capture.
constexpr std::int64_t shortest_round = 2;
constexpr std::int64_t longest_round = 64;
/// An orbit that is still free looks for an attractor of its own each time its count doubles.
constexpr std::int64_t first_search = 256;

class Classifier {
 public:
  Classifier(const Scout& scout, std::vector<Course> courses,
             std::span<const Catalogue* const> catalogues)
      : scout_(scout),
        space_(scout.space()),
        catalogues_(catalogues),
        returns_(scout.section, scout.solver, std::move(courses)),
        results_(catalogues.size()),
        captures_(catalogues.size()),
        searches_(catalogues.size(), first_search) {}

  std::vector<Classified> run(std::vector<Course>& ended) {
    const auto count = [](const Course& course) {
      return static_cast<int>(std::clamp(course.count / 3 + 1, shortest_round, longest_round));
    };
    const auto visit = [&](std::size_t i, const double* point, bool crossing) {
      results_[i].label = captures_[i].see(space_, catalogues_[i]->attractors, point, crossing,
                                           returns_.courses[i].choice);
      return results_[i].label >= 0;
    };
    std::vector<std::size_t> free(results_.size());
    std::iota(free.begin(), free.end(), 0);
    while (returns_.advance(count, visit)) {
      std::vector<std::size_t> due;
      for (const std::size_t i : free) {
        Course& course = returns_.courses[i];
        course.track.keep_last(course.fate == Fate::released ? 0 : kept_history);
        if (course.fate != Fate::released && (!course.moving() || course.count >= searches_[i])) {
          searches_[i] *= 2;
          due.push_back(i);
        }
      }
      search_periodic(due);
      std::erase_if(free, [&](std::size_t i) { return !returns_.courses[i].moving(); });
    }
    for (std::size_t i = 0; i < results_.size(); ++i) {
      conclude(i);
    }
    ended = std::move(returns_.courses);
    return std::move(results_);
  }

 private:
  void search_periodic(const std::vector<std::size_t>& which) {
    for (Find& find : find_periodic(scout_, returns_.courses, which)) {
      Course& course = returns_.courses[find.course];
      const double* end =
          find.attractor.kind == Attractor::Kind::rest ? course.last.data() : course.track.back();
      // With no probes to confirm a radius, the orbit must all but lie on what it has found.
      if (find.attractor.distance(space_, end) <
          std::max(1e-5, 100 * scout_.accuracy()) * space_.scale(end)) {
        results_[find.course].find = std::make_shared<Attractor>(std::move(find.attractor));
        course.fate = Fate::released;
      }
    }
  }

  void search_aperiodic(std::size_t i) {
    const Course& course = returns_.courses[i];
    for (const auto& [catalogue, attractor] : aperiodic_) {
      if (catalogue == catalogues_[i] && ends_in(*attractor, course)) {
        results_[i].find = attractor;
        return;
      }
    }
    std::vector<Attractor> leaked;
    if (std::optional<Attractor> attractor = find_aperiodic(scout_, course, leaked)) {
      results_[i].find = std::make_shared<Attractor>(std::move(*attractor));
      aperiodic_.emplace_back(catalogues_[i], results_[i].find);
    }
  }

  void conclude(std::size_t i) {
    const Course& course = returns_.courses[i];
    Classified& result = results_[i];
    if (course.fate == Fate::out_of_time && !catalogues_[i]->doubtful) {
      search_aperiodic(i);
    }
    if (result.label >= 0 || result.find) {
      result.time = course.last.back();
    } else if (course.fate == Fate::failed) {
      result.label =
          course.passed_bound
              ? unbounded
              : (course.status == Status::section_not_reached ? undecided : failed_point);
      result.status = course.status;
    }
  }

  const Scout& scout_;
  const Space& space_;
  std::span<const Catalogue* const> catalogues_;
  Returns returns_;
  std::vector<Classified> results_;
  std::vector<Capture> captures_;
  std::vector<std::int64_t> searches_;
  std::vector<std::pair<const Catalogue*, std::shared_ptr<const Attractor>>> aperiodic_;
};

}  // namespace

std::vector<Classified> classify(const Scout& scout, std::vector<Course>& courses,
                                 std::span<const Catalogue* const> catalogues) {
  return Classifier(scout, std::move(courses), catalogues).run(courses);
}

}  // namespace chaosweep
