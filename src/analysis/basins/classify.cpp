#include "analysis/basins/classify.hpp"

#include <algorithm>
#include <numeric>

namespace chaosweep {
namespace {

constexpr std::size_t kept_history = 256;
/// The kernel ends a round where a periodic attractor captures the orbit. An aperiodic one takes
/// many returns to do so, which a round adds little to.
constexpr std::int64_t shortest_round = 8;
constexpr std::int64_t longest_round = 64;
/// An uncaptured orbit is searched for a new attractor at this many returns, and at each doubling.
constexpr std::int64_t first_search = 256;

class Classifier {
 public:
  Classifier(const SearchContext& context, std::vector<SectionOrbit> orbits,
             std::span<const Catalogue* const> catalogues)
      : context_(context),
        space_(context.space()),
        catalogues_(catalogues),
        iterator_(context.map, std::move(orbits)),
        results_(catalogues.size()),
        captures_(catalogues.size()),
        searches_(catalogues.size(), first_search) {}

  std::vector<Classified> run(std::vector<SectionOrbit>& ended) {
    const auto count = [](const SectionOrbit& orbit) {
      return static_cast<int>(std::clamp(orbit.returns / 2, shortest_round, longest_round));
    };
    const auto visit = [&](std::size_t i, const double* point, bool on_section) {
      results_[i].label = captures_[i].update(space_, *catalogues_[i], point, on_section,
                                              iterator_.orbits[i].surface);
      return results_[i].label >= 0;
    };
    std::vector<std::size_t> free(results_.size());
    std::iota(free.begin(), free.end(), 0);
    while (iterator_.advance(count, visit)) {
      std::vector<std::size_t> due;
      for (const std::size_t i : free) {
        SectionOrbit& orbit = iterator_.orbits[i];
        orbit.points.keep_last(orbit.state == SectionOrbit::State::released ? 0 : kept_history);
        if (orbit.state != SectionOrbit::State::released &&
            (!orbit.running() || orbit.returns >= searches_[i])) {
          searches_[i] *= 2;
          due.push_back(i);
        }
      }
      std::erase_if(due, [&](std::size_t i) { return catalogues_[i]->is_continuum; });
      search_periodic(due);
      std::erase_if(free, [&](std::size_t i) { return !iterator_.orbits[i].running(); });
    }
    for (std::size_t i = 0; i < results_.size(); ++i) {
      conclude(i);
    }
    ended = std::move(iterator_.orbits);
    return std::move(results_);
  }

 private:
  void search_periodic(const std::vector<std::size_t>& which) {
    for (FoundAttractor& find : find_periodic(context_, iterator_.orbits, which)) {
      SectionOrbit& orbit = iterator_.orbits[find.orbit];
      const double* end =
          find.attractor.kind == Attractor::Kind::rest ? orbit.last.data() : orbit.points.back();
      // No capture radius is confirmed here, so the orbit must already lie on the attractor.
      if (find.attractor.distance(space_, end) < std::max(1e-5, 100 * context_.accuracy()) &&
          (find.attractor.kind != Attractor::Kind::rest || find.attractor.lyapunov < 0)) {
        results_[find.orbit].find = std::make_shared<Attractor>(std::move(find.attractor));
        orbit.state = SectionOrbit::State::released;
      }
    }
  }

  void search_aperiodic(std::size_t i) {
    const SectionOrbit& orbit = iterator_.orbits[i];
    for (const auto& [catalogue, attractor] : aperiodic_) {
      if (catalogue == catalogues_[i] && ends_in(space_, *attractor, orbit)) {
        results_[i].find = attractor;
        return;
      }
    }
    std::vector<Attractor> leaked;
    if (std::optional<Attractor> attractor = find_aperiodic(context_, orbit, leaked)) {
      results_[i].find = std::make_shared<Attractor>(std::move(*attractor));
      aperiodic_.emplace_back(catalogues_[i], results_[i].find);
    }
  }

  void conclude(std::size_t i) {
    const SectionOrbit& orbit = iterator_.orbits[i];
    Classified& result = results_[i];
    if (orbit.state == SectionOrbit::State::out_of_time &&
        !catalogues_[i]->has_unexplained_orbits && !catalogues_[i]->is_continuum) {
      search_aperiodic(i);
    }
    if (result.label >= 0 || result.find) {
      result.time = orbit.last.back();
    } else if (orbit.state == SectionOrbit::State::failed) {
      result.label = orbit.unbounded
                         ? unbounded
                         : (orbit.status == Status::section_not_reached ? undecided : failed_point);
      result.status = orbit.status;
    }
  }

  const SearchContext& context_;
  const StateSpace& space_;
  std::span<const Catalogue* const> catalogues_;
  ReturnIterator iterator_;
  std::vector<Classified> results_;
  std::vector<Capture> captures_;
  std::vector<std::int64_t> searches_;
  std::vector<std::pair<const Catalogue*, std::shared_ptr<const Attractor>>> aperiodic_;
};

/// An orbit that found its own attractor did so only at one of its searches. It is run again with
/// that attractor's capture test, so that its time means the same as every other's.
void time_captures(const SearchContext& context, std::span<const SectionOrbit> orbits,
                   std::span<const Catalogue* const> catalogues, std::vector<Classified>& results) {
  std::vector<std::pair<const Catalogue*, Attractor>> tested;
  std::vector<std::pair<std::size_t, std::size_t>> places;  // In `results` and in `tested`.
  std::vector<SectionOrbit> again;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].find) {
      continue;
    }
    const auto known = static_cast<std::size_t>(
        std::ranges::find_if(tested,
                             [&](const auto& other) {
                               return other.first == catalogues[i] &&
                                      same_attractor(context.space(), other.second,
                                                     *results[i].find, context.accuracy());
                             }) -
        tested.begin());
    if (known == tested.size() &&
        tested.emplace_back(catalogues[i], *results[i].find).second.is_periodic()) {
      set_capture_radius(context, orbits[i], tested.back().second);
    }
    const Attractor& attractor = tested[known].second;
    SectionOrbit& orbit =
        again.emplace_back(orbits[i].origin(), orbits[i].limits, SectionPoints(context.space()));
    orbit.duration = {results[i].time};
    orbit.polling_interval = orbits[i].polling_interval;
    if (attractor.kind == Attractor::Kind::rest && orbit.polling_interval.amount == 0) {
      orbit.polling_interval = {1 / attractor.decay};
    }
    places.emplace_back(i, known);
  }
  ReturnIterator iterator(context.map, std::move(again));
  std::vector<Capture> captures(places.size());
  const auto visit = [&](std::size_t k, const double* point, bool on_section) {
    const auto [i, known] = places[k];
    const bool captured = captures[k].update(context.space(), {&tested[known].second, 1}, point,
                                             on_section, iterator.orbits[k].surface) == 0;
    results[i].time = captured ? iterator.orbits[k].last.back() : results[i].time;
    return captured;
  };
  while (iterator.advance(longest_round, visit)) {
    for (SectionOrbit& orbit : iterator.orbits) {
      orbit.points.keep_last(1);
    }
  }
}

/// An undecided orbit that lies far outside the grid is unbounded if it grows a thousandfold more
/// in as long again.
void follow_growth(const SearchContext& context, std::span<const SectionOrbit> orbits,
                   std::vector<Classified>& results) {
  Orbits growing;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const SectionOrbit& orbit = orbits[i];
    if (results[i].label != undecided || results[i].find || orbit.last.empty() ||
        orbit.initial.bound < HUGE_VAL) {
      continue;
    }
    const Scales first = first_scales(context.field(), orbit);
    double largest = 0;
    bool far = false;
    for (int state = 0; state < context.space().states(); ++state) {
      largest = std::max(largest, std::abs(orbit.last[state]));
      far = far || (!context.space().drifts(state) &&
                    std::abs(orbit.last[state]) > escape_factor * first[state]);
    }
    if (far) {
      context.map.integrator.flow.launch(
          growing, context.orbit_from(orbit, orbit.last.data()).initial,
          {1e3 * largest, orbit.limits_for(orbit.last.back()).max_steps}, i);
      growing.plan(growing.size() - 1, one_sample({orbit.last.back()}));
    }
  }
  context.map.integrator.run(growing);
  for (std::size_t k = 0; k < growing.size(); ++k) {
    if (growing.is_unbounded(k)) {
      results[growing.tags[k]] = {.label = unbounded, .status = Status::not_finite};
    }
  }
}

}  // namespace

std::vector<Classified> classify(const SearchContext& context, std::vector<SectionOrbit>& orbits,
                                 std::span<const Catalogue* const> catalogues) {
  std::vector<Classified> results = Classifier(context, std::move(orbits), catalogues).run(orbits);
  time_captures(context, orbits, catalogues, results);
  follow_growth(context, orbits, results);
  return results;
}

}  // namespace chaosweep
