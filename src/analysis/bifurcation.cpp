// [bifurcation]: section points after a transient, with their period and winding.
#include <algorithm>

#include "analysis/kinds.hpp"
#include "analysis/trajectory.hpp"
#include "dynamics/periods.hpp"
#include "dynamics/recurrence.hpp"

namespace chaosweep {
namespace {

constexpr auto bifurcation_keys = std::to_array<Key>({
    transient_key,
    {"samples", "section points to compute"},
    {"keep", "how many of the last of them to store; 0 for a period map"},
    {"max_period", "the longest period to look for; 0 skips the search"},
    follow_key,
});

constexpr std::int64_t longest_period = 4096;

class Bifurcation final : public Analysis {
 public:
  struct Options {
    static Options read(OptionReader& table) {
      Options options{table.section(), table.transient(300, 500),
                      table.count("samples", 200, 1, max_samples)};
      const Value* keep = table.find("keep");
      if (keep != nullptr && keep->as<std::string>() != nullptr &&
          *keep->as<std::string>() == "all") {
        table.forget("keep");
      }
      options.keep = table.count("keep", options.samples, 0, options.samples);
      options.max_period = static_cast<int>(table.count("max_period", 64, 0, longest_period));
      options.follow = table.follow();
      return options;
    }

    PoincareSection section;
    SweptDuration transient;
    std::int64_t samples;
    std::int64_t keep = 0;
    int max_period = 0;
    Follow follow = Follow::none;
  };

  Bifurcation(const Problem& problem, const Options& options)
      : Analysis(problem, {options.section.system(), options.follow}),
        options_(options),
        space_(options_.section.space()) {
    const Model& model = problem.model;
    period_ = declare<std::int32_t>(
        make_variable("period", Type::integer, "period, in section points; 0 if none was found")
            .as(Role::period)
            .titled("period"));
    for (const int angle : model.angles) {
      const std::string& name = model.states[angle];
      windings_.push_back(declare<double>(
          make_variable("winding_" + name, Type::real, "turns of " + name + " per return")
              .as(Role::signed_rate)
              .titled("winding", name)));
    }
    if (options.keep > 0) {
      const Extent extent{"sample", options.keep};
      add_table(counting_coordinate(extent, "number of the section point"));
      for (const std::string& state : model.states) {
        states_.push_back(declare<double>(
            model_variable(model, state, "section_" + state, state + " on the section", {extent})));
      }
    }
  }

  void compute(const Integrator& integrator, Batch& batch, Tile& tile) const override {
    std::vector<SectionOrbit> orbits;
    orbits.reserve(batch.initial.size());
    for (const InitialCondition& initial : batch.initial) {
      orbits.emplace_back(initial, integrator.limits(), SectionPoints(space_)).transient =
          initial.valid ? options_.transient.at(initial) : Duration();
    }
    const PoincareMap map{options_.section, integrator};
    ReturnIterator iterator(map, std::move(orbits));
    take_samples(iterator, batch, tile);
    for (std::size_t i = 0; i < batch.rows.size(); ++i) {
      record_end(iterator.orbits[i], batch.initial[i], tile, batch.rows[i]);
    }
    if (options_.max_period == 0) {
      return;
    }
    const std::vector<Period> periods = find_periods(map, iterator, options_.max_period);
    for (std::size_t i = 0; i < batch.rows.size(); ++i) {
      if (periods[i].length > 0) {
        tile.at(period_, batch.rows[i]) = periods[i].length;
        for (std::size_t a = 0; a < windings_.size(); ++a) {
          tile.at(windings_[a], batch.rows[i]) = periods[i].winding[a];
        }
      }
    }
  }

  double span(const InitialCondition& initial) const override {
    constexpr double usual_return_time = 5;
    const double each = initial.clock.driven() ? initial.clock.period() : usual_return_time;
    return options_.transient.time(initial) + static_cast<double>(options_.samples) * each;
  }

  /// Chaotic section points are not comparable, but those of a cycle are, in any order.
  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    const int period = a.at(period_, row);
    const auto same = [&](Output<double> winding) {
      return near(a.at(winding, row), b.at(winding, row));
    };
    if (period != b.at(period_, row) || (period > 0 && !std::ranges::all_of(windings_, same))) {
      return false;
    }
    if (period <= 0 || options_.keep < period) {
      return true;
    }
    const std::vector<double> last = stored_point(a, row, options_.keep - 1);
    for (std::int64_t sample = options_.keep - period; sample < options_.keep; ++sample) {
      if (space_.distance(last.data(), stored_point(b, row, sample).data()) <=
          same_result * space_.scale(last.data())) {
        return true;
      }
    }
    return false;
  }

 private:
  std::vector<double> stored_point(const Tile& tile, std::size_t row, std::int64_t sample) const {
    std::vector<double> point;
    point.reserve(states_.size());
    for (const Output<double> state : states_) {
      point.push_back(tile.values(state, row)[sample]);
    }
    return point;
  }

  void store(const double* point, std::int64_t sample, Tile& tile, std::size_t row) const {
    const std::int64_t place = sample - (options_.samples - options_.keep);
    for (std::size_t i = 0; place >= 0 && place < options_.keep && i < states_.size(); ++i) {
      tile.values(states_[i], row)[place] = point[i];
    }
  }

  /// Stores the samples and the mean winding, and leaves each orbit enough points to find its
  /// period.
  void take_samples(ReturnIterator& iterator, const Batch& batch, Tile& tile) const {
    const int max_period = options_.max_period;
    const auto window =
        static_cast<std::int64_t>(max_period > 0 ? recurrence_window(max_period) : 2);
    const std::int64_t wanted =
        std::max(options_.samples, windings_.empty() && max_period == 0 ? 1 : window);
    // The mean winding is taken from the first point to this one.
    const std::int64_t winding_end = std::max<std::int64_t>(options_.samples, 2);
    std::vector<std::vector<double>> firsts(batch.rows.size());

    const auto visit = [&](std::size_t i, const double* point, bool on_section) {
      const SectionOrbit& orbit = iterator.orbits[i];
      if (!on_section) {
        return false;
      }
      store(point, orbit.returns - 1, tile, batch.rows[i]);
      if (orbit.returns == 1 && !windings_.empty()) {
        firsts[i] = orbit.last;
      }
      for (std::size_t a = 0; orbit.returns == winding_end && a < windings_.size(); ++a) {
        tile.at(windings_[a], batch.rows[i]) = turns_between(space_, firsts[i].data(), point, a) /
                                               static_cast<double>(winding_end - 1);
      }
      return false;
    };
    const auto missing = [&](const SectionOrbit& orbit) {
      return static_cast<int>(std::clamp<std::int64_t>(wanted - orbit.returns, 0, longest_segment));
    };
    while (std::ranges::any_of(iterator.orbits, [&](const SectionOrbit& orbit) {
      return orbit.running() && missing(orbit) > 0;
    })) {
      iterator.advance(missing, visit);
      for (SectionOrbit& orbit : iterator.orbits) {
        orbit.points.keep_last(std::max<std::int64_t>(window, longest_segment));
      }
    }
  }

  /// A failure after the last sample only means that no period is found.
  void record_end(const SectionOrbit& orbit, InitialCondition& initial, Tile& tile,
                  std::size_t row) const {
    const auto fill = [&](const std::vector<Output<double>>& outputs, double value) {
      for (const Output<double> output : outputs) {
        std::ranges::fill(tile.values(output, row), value);
      }
    };
    if (orbit.state == SectionOrbit::State::failed && orbit.returns < options_.samples) {
      tile.status[row] = orbit.status;
      fill(windings_, std::nan(""));
      fill(states_, std::nan(""));
      return;
    }
    tile.status[row] = Status::ok;
    tile.at(period_, row) = 0;
    if (orbit.state == SectionOrbit::State::at_rest) {
      fill(windings_, 0);
      for (std::int64_t sample = orbit.returns; sample < options_.samples; ++sample) {
        store(orbit.last.data(), sample, tile, row);
      }
    }
    // A stroboscopic orbit ends after a whole number of periods.
    const bool strobed = options_.section.kind() == PoincareSection::Kind::stroboscopic;
    move_to_end(initial, orbit.last.data(), {strobed ? 0 : orbit.last.back()});
  }

  Options options_;
  const StateSpace& space_;
  Output<std::int32_t> period_;
  std::vector<Output<double>> windings_;  ///< Of each angle.
  std::vector<Output<double>> states_;    ///< The section points; empty if none are kept.
};

Value::Table quick_periods(const Problem& problem) {
  return {{"transient", about_cycles(problem, 100)},
          {"samples", whole_value(32)},
          {"keep", whole_value(0)},
          {"max_period", whole_value(16)}};
}

}  // namespace

AnalysisKind bifurcation_kind() {
  return {"bifurcation",
          "section points, periods and winding numbers",
          bifurcation_keys,
          read_analysis<Bifurcation>,
          {.title = "Period",
           .axes = MapAxes::parameters,
           .reads_section = true,
           .quick_settings = quick_periods}};
}

}  // namespace chaosweep
