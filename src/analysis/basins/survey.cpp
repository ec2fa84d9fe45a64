#include "analysis/basins/survey.hpp"

#include <algorithm>
#include <numeric>

namespace chaosweep {
namespace {

/// Scales the capture radii during the survey, so that near misses are seen and can shrink them.
constexpr double radius_factor = 1.0 / 64;
/// Newton's method is tried from this many orbits a round. It finds the same few cycles from all.
constexpr std::size_t guesses_per_round = 48;
/// More attractors than this, each with its own conserved totals, are a continuum.
constexpr std::size_t most_with_totals = 64;
constexpr int most_failed_candidates = 8;
constexpr std::size_t longest_history = 4096;

class Survey {
 public:
  Survey(const SearchContext& context, std::vector<SectionOrbit> orbits)
      : context_(context),
        space_(context.space()),
        iterator_(context.map, std::move(orbits)),
        labels_(iterator_.orbits.size(), -1) {
    catalogue_.accuracy = context.accuracy();
    catalogue_.scales.resize(space_.states());
    for (SectionOrbit& orbit : iterator_.orbits) {
      orbit.grid_scales = &catalogue_.scales;
      if (orbit.initial.valid) {
        std::ranges::transform(context.field().scales().of_initial(orbit.initial),
                               catalogue_.scales, catalogue_.scales.begin(),
                               [](double a, double b) { return std::max(a, b); });
      }
    }
  }

  Catalogue run() {
    search_periodic();
    if (catalogue_.is_continuum) {
      catalogue_.attractors.clear();
      return std::move(catalogue_);
    }
    for (int failures = 0; const std::size_t i : unlabelled_orbits()) {
      if (labels_[i] < 0 && !label_by_end(i) &&
          (failures == most_failed_candidates || !try_aperiodic(i))) {
        failures = std::min(failures + 1, most_failed_candidates);
      }
    }
    for (const std::size_t i : unlabelled_orbits()) {
      catalogue_.has_unexplained_orbits =
          (!label_by_end(i) && iterator_.orbits[i].state == SectionOrbit::State::out_of_time) ||
          catalogue_.has_unexplained_orbits;
    }
    for (int a = 0; a < std::ssize(catalogue_.attractors); ++a) {
      tighten(a);
    }
    return std::move(catalogue_);
  }

 private:
  std::vector<std::size_t> unlabelled_orbits() const {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      if (labels_[i] < 0) {
        open.push_back(i);
      }
    }
    return open;
  }

  void search_periodic() {
    const auto visit = [&](std::size_t i, const double* point, bool on_section) {
      labels_[i] = Capture().update(space_, catalogue_.attractors, point, on_section,
                                    iterator_.orbits[i].surface, radius_factor);
      return labels_[i] >= 0;
    };
    for (int count = 32; !catalogue_.is_continuum && iterator_.advance(count, visit);
         count = std::min(2 * count, 256)) {
      std::vector<std::size_t> open = unlabelled_orbits();
      // Those that have ended are searched once, below.
      std::erase_if(open, [&](std::size_t i) { return !iterator_.orbits[i].running(); });
      std::rotate(
          open.begin(),
          open.begin() + (open.empty() ? 0 : static_cast<std::ptrdiff_t>(tried_ % open.size())),
          open.end());
      open.resize(std::min(open.size(), guesses_per_round));
      tried_ += open.size();
      search(open);
      for (SectionOrbit& orbit : iterator_.orbits) {
        orbit.points.keep_last(longest_history);
      }
    }
    std::vector<std::size_t> open = unlabelled_orbits();
    std::erase_if(open, [&](std::size_t i) { return label_by_end(i); });
    search(open);
  }

  void search(const std::vector<std::size_t>& which) {
    for (FoundAttractor& find : find_periodic(context_, iterator_.orbits, which)) {
      admit(std::move(find.attractor), iterator_.orbits[find.orbit]);
    }
  }

  void admit(Attractor attractor, const SectionOrbit& found_by) {
    const auto same = [&](const Attractor& known) {
      return same_attractor(space_, known, attractor, context_.accuracy());
    };
    if (catalogue_.is_continuum || std::ranges::any_of(catalogue_.attractors, same) ||
        std::ranges::any_of(rejected_, same)) {
      return;
    }
    catalogue_.is_continuum =
        !attractor.totals.empty() && catalogue_.attractors.size() >= most_with_totals;
    if (attractor.is_periodic()) {
      set_capture_radius(context_, found_by, attractor);
    }
    if (attractor.kind == Attractor::Kind::rest && attractor.lyapunov == 0 &&
        attractor.radius == 0) {
      return rejected_.push_back(std::move(attractor));
    }
    if (attractor.kind == Attractor::Kind::rest &&
        (catalogue_.polling_interval == 0 || 1 / attractor.decay < catalogue_.polling_interval)) {
      catalogue_.polling_interval = 1 / attractor.decay;
    }
    catalogue_.attractors.push_back(std::move(attractor));
  }

  /// Labels an orbit that has ended, if it ended on a known attractor. Returns whether it did.
  bool label_by_end(std::size_t i) {
    const SectionOrbit& orbit = iterator_.orbits[i];
    if (!has_usable_end(orbit)) {
      return false;
    }
    for (int a = 0; a < std::ssize(catalogue_.attractors) && labels_[i] < 0; ++a) {
      const Attractor& attractor = catalogue_.attractors[a];
      const bool on_section = attractor.kind == Attractor::Kind::cycle && orbit.points.size() > 0;
      const bool there =
          attractor.is_periodic()
              ? attractor.captures(space_, on_section ? orbit.points.back() : orbit.last.data())
              : ends_in(space_, attractor, orbit);
      labels_[i] = there ? a : -1;
    }
    return labels_[i] >= 0;
  }

  /// Searches for an aperiodic attractor from an orbit that ran out of time. False if that fails.
  bool try_aperiodic(std::size_t i) {
    const SectionOrbit& candidate = iterator_.orbits[i];
    if (candidate.state != SectionOrbit::State::out_of_time) {
      return true;
    }
    std::vector<Attractor> finds;
    std::optional<Attractor> attractor = find_aperiodic(context_, candidate, finds);
    const bool confirmed = attractor.has_value();
    if (confirmed) {
      finds.push_back(std::move(*attractor));
    }
    for (Attractor& find : finds) {
      admit(std::move(find), candidate);
    }
    return confirmed;
  }

  /// Tightens an attractor's capture test until it rejects every orbit that ended elsewhere.
  void tighten(int a) {
    Attractor& attractor = catalogue_.attractors[a];
    for (int b = 0; attractor.is_periodic() && b < std::ssize(catalogue_.attractors); ++b) {
      const Attractor& other = catalogue_.attractors[b];
      for (std::size_t i = 0; b != a && attractor.totals.empty() && i < other.size(space_); ++i) {
        attractor.radius =
            std::min(attractor.radius, attractor.distance(space_, other.point(space_, i)) / 4);
      }
    }
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const SectionOrbit& orbit = iterator_.orbits[i];
      if (labels_[i] == a || (labels_[i] < 0 && orbit.state != SectionOrbit::State::failed) ||
          orbit.surface != attractor.surface) {
        continue;
      }
      if (!attractor.is_periodic()) {
        attractor.capture_score =
            std::max(attractor.capture_score, 2 * highest_score(space_, attractor, orbit.points));
        continue;
      }
      for (std::size_t p = 0; p < orbit.points.size(); ++p) {
        if (attractor.captures(space_, orbit.points[p])) {
          attractor.radius = attractor.distance(space_, orbit.points[p]) / 4;
        }
      }
    }
  }

  const SearchContext& context_;
  const StateSpace& space_;
  ReturnIterator iterator_;
  std::vector<int> labels_;  ///< Each orbit's attractor, or -1.
  std::size_t tried_ = 0;
  Catalogue catalogue_;
  std::vector<Attractor> rejected_;  ///< Degenerate rest points that do not attract.
};

}  // namespace

Catalogue survey(const SearchContext& context, std::vector<SectionOrbit> orbits) {
  return Survey(context, std::move(orbits)).run();
}

}  // namespace chaosweep
