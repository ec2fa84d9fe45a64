#include "analysis/basins/reference.hpp"

#include "analysis/basins/classify.hpp"
#include "dynamics/cycles.hpp"

namespace chaosweep {
namespace {

/// An orbit has arrived at a rest point or a cycle when it is this close. Single precision stores
/// their points no better.
constexpr double arrived = 2e-5;
/// An aperiodic attractor is recognised from this many returns.
constexpr int stretch = 256;

/// Whether a stretch of an orbit lies as close to an attractor's points as these do to each other.
/// Returns the ratio of the two mean distances.
double remoteness(const StateSpace& space, const Attractor& attractor,
                  const SectionPoints& points) {
  const std::size_t count = attractor.size(space);
  double spacing = 0;
  for (std::size_t i = 0; i < count; ++i) {
    double nearest = count > 1 ? HUGE_VAL : 1;
    for (std::size_t j = 0; j < count; ++j) {
      nearest = j == i ? nearest
                       : std::min(nearest, space.distance(attractor.point(space, i),
                                                          attractor.point(space, j),
                                                          attractor.scales.data()));
    }
    spacing += nearest / static_cast<double>(count);
  }
  double distance = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    distance += attractor.distance(space, points[i]) / static_cast<double>(points.size());
  }
  return distance / spacing;
}

/// Whether a rest point or a driven cycle has the exponent that is stated for it.
bool has_its_exponent(const SearchContext& context, const SectionOrbit& orbit,
                      const Attractor& attractor) {
  const auto matches = [&](double exponent) {
    return std::abs(exponent - attractor.lyapunov) <= 0.03 * std::abs(exponent);
  };
  const Clock& clock = orbit.initial.clock;
  const InitialCondition initial = context.orbit_from(orbit, attractor.points.data()).initial;
  if (attractor.kind == Attractor::Kind::rest) {
    const std::optional<RestPoint> rest =
        context.field().rest_point(initial, initial.state.data(), attractor.scales);
    return !rest || (rest->attracts() ? matches(rest->eigenvalues.abscissa()) : !rest->repels());
  }
  if (!clock.driven()) {
    return true;
  }
  const Shot shot{initial, orbit.limits, attractor.period, clock.ticks(1), attractor.scales};
  const std::optional<Cycle> cycle = find_cycles(context.map, {&shot, 1})[0];
  // Differences cannot measure a multiplier that is very small, or very close to 1.
  const double multiplier = cycle ? cycle->multipliers.radius() : 0;
  return multiplier < 0.01 || std::abs(multiplier - 1) < 0.01 ||
         matches(compute(Op::log, multiplier) / cycle->time());
}

class PlainRun {
 public:
  PlainRun(const SearchContext& context, SectionOrbit orbit, std::vector<Attractor> attractors)
      : context_(context),
        space_(context.space()),
        attractors_(std::move(attractors)),
        duration_(orbit.initial.clock.time(orbit.duration)),
        iterator_(context.map, {std::move(orbit)}),
        orbit_(iterator_.orbits[0]),
        first_(first_scales(context.field(), orbit_)),
        farthest_(attractors_.size()) {
    // The run may have captured the orbit at the very end of its duration.
    orbit_.duration = {2 * duration_};
    orbit_.polling_interval = {duration_ / 64};
    for (Attractor& attractor : attractors_) {
      std::vector<const double*> points;
      for (std::size_t i = 0; i < attractor.size(space_); ++i) {
        points.push_back(attractor.point(space_, i));
      }
      attractor.scales = context.field().scales().at(orbit_.initial, points).scales;
      std::ranges::transform(
          attractor.scales, first_, attractor.scales.begin(),
          [](double own, double first) { return own > 1e-8 * first ? own : first; });
    }
  }

  int run() {
    const auto visit = [&](std::size_t /*orbit*/, const double* point, bool on_section) {
      return note(point, on_section);
    };
    while (label_ == undecided && iterator_.advance(stretch, visit)) {
      orbit_.points.keep_last(stretch);
      label_ = label_ == undecided && orbit_.points.size() == stretch ? aperiodic_label() : label_;
    }
    label_ = label_ == undecided ? label_at_end() : label_;
    const bool periodic = label_ >= 0 && attractors_[label_].is_periodic();
    return periodic && !has_its_exponent(context_, orbit_, attractors_[label_]) ? undecided
                                                                                : label_;
  }

 private:
  bool note(const double* point, bool on_section) {
    const double time = orbit_.last.back();
    for (int a = 0; a < std::ssize(attractors_); ++a) {
      const Attractor& attractor = attractors_[a];
      if (!attractor.is_periodic() || (attractor.kind != Attractor::Kind::rest && !on_section)) {
        continue;
      }
      const double distance = attractor.distance(space_, point);
      double& farthest = farthest_[a][time < 1.5 * duration_ ? 0 : 1];
      farthest = time > duration_ ? std::max(farthest, distance) : 0;
      // One close pass proves nothing beside a thin neighbour, so the orbit must stay.
      stays_ = distance < arrived ? (nearby_ == a ? stays_ + 1 : 1) : (nearby_ == a ? 0 : stays_);
      nearby_ = distance < arrived ? a : nearby_;
    }
    label_ = stays_ > 0 && stays_ >= 8 * attractors_[nearby_].period ? nearby_ : undecided;
    return label_ >= 0;
  }

  int aperiodic_label() const {
    std::pair<double, int> best{2.5, undecided};
    for (int a = 0; a < std::ssize(attractors_); ++a) {
      if (!attractors_[a].is_periodic() && !attractors_[a].points.empty()) {
        best = std::min(best, {remoteness(space_, attractors_[a], orbit_.points), a});
      }
    }
    return best.second;
  }

  int label_at_end() const {
    if (stays_ > 0) {
      return nearby_;
    }
    for (int a = 0; a < std::ssize(attractors_); ++a) {
      // A slow approach counts if it is close, and still closing in.
      if (farthest_[a][1] > 0 && farthest_[a][1] < std::min(0.1, 0.95 * farthest_[a][0])) {
        return a;
      }
    }
    bool escaped = orbit_.unbounded;
    for (int i = 0; i < space_.states() && !orbit_.last.empty(); ++i) {
      escaped = escaped ||
                (!space_.drifts(i) && std::abs(orbit_.last[i]) > 1e3 * escape_factor * first_[i]);
    }
    if (escaped || !has_usable_end(orbit_)) {
      return escaped ? unbounded : failed_point;
    }
    return orbit_.points.size() >= stretch / 4 ? aperiodic_label() : undecided;
  }

  const SearchContext& context_;
  const StateSpace& space_;
  std::vector<Attractor> attractors_;
  double duration_;
  ReturnIterator iterator_;
  SectionOrbit& orbit_;
  Scales first_;
  /// From each attractor, in the two halves of the second duration.
  std::vector<std::array<double, 2>> farthest_;
  int label_ = undecided;
  int nearby_ = 0;
  int stays_ = 0;  ///< Samples in a row at which the orbit had arrived at `nearby_`.
};

}  // namespace

std::vector<Attractor> stored_attractors(const Model& model, const StoredTables& tables,
                                         std::int64_t slice) {
  const std::size_t count = tables.at("attractor").size();
  const std::size_t samples = tables.at("attractor_sample").size();
  std::vector<Attractor> attractors(count);
  for (std::size_t a = 0; a < count; ++a) {
    Attractor& attractor = attractors[a];
    const std::size_t entry = slice * count + a;
    attractor.kind =
        static_cast<Attractor::Kind>(std::max(tables.at("attractor_kind").at(entry), 0.0));
    attractor.period = static_cast<int>(tables.at("attractor_period").at(entry));
    attractor.lyapunov = tables.at("attractor_lyapunov").at(entry);
    for (std::size_t i = entry * samples; i < (entry + 1) * samples; ++i) {
      for (const Family& family : model.families) {
        for (int element = 0; element < family.size(); ++element) {
          attractor.points.push_back(
              tables.at("attractor_" + family.name).at(i * family.size() + element));
        }
      }
    }
    std::erase_if(attractor.points, [](double value) { return std::isnan(value); });
  }
  return attractors;
}

int label_by_integration(const SearchContext& context, SectionOrbit orbit,
                         std::vector<Attractor> attractors) {
  return orbit.initial.valid ? PlainRun(context, std::move(orbit), std::move(attractors)).run()
                             : failed_point;
}

}  // namespace chaosweep
