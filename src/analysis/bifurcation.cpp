// [bifurcation]: section points after a transient, with their period and winding.
#include <algorithm>
#include <cmath>

#include "analysis/kinds.hpp"
#include "analysis/section/periods.hpp"
#include "analysis/section/recurrence.hpp"
#include "analysis/trajectory.hpp"

namespace chaosweep {
namespace {

using Fate = Course::Fate;

constexpr auto bifurcation_keys = std::to_array<Key>({
    {"transient", "time to pass first"},
    {"samples", "section points to compute"},
    {"keep", "how many of the last of them to store; 0 for a period map"},
    {"max_period", "the longest period to look for; 0 skips the search"},
    follow_key,
});

constexpr std::int64_t longest_period = 4096;

class Bifurcation final : public Analysis {
 public:
  explicit Bifurcation(const AnalysisInput& input) : Analysis(input.problem), section_(input) {
    Reader& table = input.table;
    const Model& model = problem.model;
    transient_ = input.problem.duration(table.get("transient", problem.default_duration(300, 500)),
                                        table.name("transient"), true);
    samples_ = table.count("samples", 200, 1, max_samples);
    const Value* keep = table.find("keep");
    if (keep != nullptr && keep->as<std::string>() != nullptr &&
        *keep->as<std::string>() == "all") {
      input.job.find("bifurcation")->erase("keep");
    }
    keep_ = table.count("keep", samples_, 0, samples_);
    max_period_ = static_cast<int>(table.count("max_period", 64, 0, longest_period));
    follow = read_follow(table, input.job, input.problem);
    system = section_.system();
    uses_section = true;

    variables.push_back(
        make_variable("period", Type::integer, "period, in section points; 0 if none was found")
            .as(Role::period)
            .titled("period"));
    for (const int angle : model.angles) {
      variables.push_back(make_variable("winding_" + model.states[angle], Type::real,
                                        "turns of " + model.states[angle] + " per return")
                              .as(Role::signed_rate)
                              .titled("winding", model.states[angle]));
    }
    first_section_ = variables.size();
    if (keep_ > 0) {
      const Extent extent{"sample", keep_};
      tables = {counting_coordinate(extent, "number of the section point")};
      for (const std::string& state : model.states) {
        variables.push_back(
            model_variable(model, state, "section_" + state, state + " on the section", {extent}));
      }
    }
  }

  void compute(const Solver& solver, Batch& batch, Tile& tile) const override {
    std::vector<Course> courses;
    courses.reserve(batch.starts.size());
    for (const Start& start : batch.starts) {
      courses.emplace_back(start, section_.space()).transient =
          start.valid ? transient_.in_returns(start) : 0;
    }
    Returns returns(section_, solver, std::move(courses));
    take_samples(returns, batch, tile);
    for (std::size_t i = 0; i < batch.rows.size(); ++i) {
      record_end(returns.courses[i], batch.starts[i], tile, batch.rows[i]);
    }
    if (max_period_ == 0) {
      return;
    }
    const std::vector<Period> periods = find_periods(section_, solver, returns, max_period_);
    for (std::size_t i = 0; i < batch.rows.size(); ++i) {
      if (periods[i].length > 0) {
        tile.columns[0].integer(batch.rows[i]) = periods[i].length;
        for (std::size_t a = 0; a < periods[i].winding.size(); ++a) {
          tile.columns[1 + a].real(batch.rows[i]) = periods[i].winding[a];
        }
      }
    }
  }

  double span(const Start& start) const override {
    constexpr double usual_cycle = 5;
    return transient_.in_time(start) +
           static_cast<double>(samples_) * (start.period > 0 ? start.period : usual_cycle);
  }

  /// Chaotic section points are not comparable, but those of a cycle are, in any order.
  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    const int period = a.columns[0].integer(row);
    if (period != b.columns[0].integer(row)) {
      return false;
    }
    for (std::size_t c = 1; period > 0 && c < first_section_; ++c) {
      if (!near(a.columns[c].real(row), b.columns[c].real(row))) {
        return false;
      }
    }
    if (period <= 0 || keep_ < period) {
      return true;
    }
    const std::vector<double> last = stored_point(a, row, keep_ - 1);
    for (std::int64_t sample = keep_ - period; sample < keep_; ++sample) {
      const Space& space = section_.space();
      if (space.distance(last.data(), stored_point(b, row, sample).data()) <=
          same_result * space.scale(last.data())) {
        return true;
      }
    }
    return false;
  }

 private:
  std::vector<double> stored_point(const Tile& tile, std::size_t row, std::int64_t sample) const {
    std::vector<double> point;
    for (std::size_t c = first_section_; c < tile.columns.size(); ++c) {
      point.push_back(tile.columns[c].row<double>(row)[sample]);
    }
    return point;
  }

  void store(const double* point, std::int64_t sample, Tile& tile, std::size_t row) const {
    const std::int64_t place = sample - (samples_ - keep_);
    for (std::size_t c = first_section_; place >= 0 && place < keep_ && c < tile.columns.size();
         ++c) {
      tile.columns[c].row<double>(row)[place] = point[c - first_section_];
    }
  }

  /// Stores the samples and the mean winding, and leaves enough of each track to find its period.
  void take_samples(Returns& returns, const Batch& batch, Tile& tile) const {
    const Space& space = section_.space();
    const auto window =
        static_cast<std::int64_t>(max_period_ > 0 ? recurrence_window(max_period_) : 2);
    const std::int64_t wanted =
        std::max(samples_, space.angles().empty() && max_period_ == 0 ? 1 : window);
    const std::int64_t wound = std::max<std::int64_t>(samples_, 2);
    std::vector<std::vector<double>> firsts(batch.rows.size());
    const auto visit = [&](std::size_t i, const double* point, bool crossing) {
      const Course& course = returns.courses[i];
      if (crossing) {
        store(point, course.count - 1, tile, batch.rows[i]);
      }
      if (crossing && course.count == 1 && !space.angles().empty()) {
        firsts[i] = course.last;
      }
      for (std::size_t a = 0; crossing && course.count == wound && a < space.angles().size(); ++a) {
        tile.columns[1 + a].real(batch.rows[i]) =
            turns_between(space, firsts[i].data(), point, a) / static_cast<double>(wound - 1);
      }
      return false;
    };
    const auto missing = [&](const Course& course) {
      return static_cast<int>(std::clamp<std::int64_t>(wanted - course.count, 0, longest_segment));
    };
    while (std::ranges::any_of(returns.courses, [&](const Course& course) {
      return course.moving() && missing(course) > 0;
    })) {
      returns.advance(missing, visit);
      for (Course& course : returns.courses) {
        course.track.keep_last(std::max<std::int64_t>(window, longest_segment));
      }
    }
  }

  /// A failure after the last sample only means that no period is found.
  void record_end(const Course& course, Start& start, Tile& tile, std::size_t row) const {
    if (course.fate == Fate::failed && course.count < samples_) {
      tile.status[row] = course.status;
      for (std::size_t c = 1; c < tile.columns.size(); ++c) {
        std::ranges::fill(tile.columns[c].row<double>(row), std::nan(""));
      }
      return;
    }
    tile.status[row] = Status::ok;
    tile.columns[0].integer(row) = 0;
    for (std::int64_t sample = course.count; course.fate == Fate::at_rest && sample < samples_;
         ++sample) {
      store(course.last.data(), sample, tile, row);
    }
    for (std::size_t c = 1; course.fate == Fate::at_rest && c < first_section_; ++c) {
      tile.columns[c].real(row) = 0;
    }
    const bool mid_period = start.period > 0 && section_.kind() != Section::Kind::strobe;
    leave_at(start, course.last.data(), mid_period ? course.last.back() / start.period : 0);
  }

  Section section_;
  Duration transient_;
  std::int64_t samples_;
  std::int64_t keep_;
  int max_period_;
  std::size_t first_section_;  ///< The first variable with section points.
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
