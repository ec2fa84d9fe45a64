// [basins]: which attractor each start falls onto.
#include <algorithm>
#include <cmath>

#include "analysis/basins/classify.hpp"
#include "analysis/basins/finish.hpp"
#include "analysis/basins/survey.hpp"
#include "analysis/kinds.hpp"

namespace chaosweep {
namespace {

constexpr auto basin_keys = std::to_array<Key>({
    {"duration", "the most that a point gets"},
    {"bound", "a state beyond this is unbounded (default: 1e6 times max(1, size of the start))"},
    {"box", "the side, in cells, of the boxes for the entropies"},
});

constexpr std::int64_t most_slices = 10'000;
constexpr std::int64_t survey_size = 256;
/// Orbits that run long keep their latest returns, so only this many are in memory at once.
constexpr std::size_t most_at_once = 2048;

class Basins final : public Analysis {
 public:
  explicit Basins(const AnalysisInput& input)
      : Analysis(input.problem),
        section_(input),
        field_(input.problem),
        where_(input.table.where()) {
    Reader& table = input.table;
    duration_ = input.problem.duration(table.get("duration", problem.default_duration(2000, 10000)),
                                       table.name("duration"));
    if (const Value* bound = table.find("bound")) {
      bound_ = input.problem.positive(*bound, table.name("bound"));
    }
    box_ = table.count("box", 5, 1, 1000);
    if (!section_.is_map()) {
      refuse(
          where_,
          "[basins] needs a section on which the state alone says what comes next: the strobe for "
          "equations that depend on time, so leave out [section]");
    }
    system = section_.system();
    uses_section = true;
    variables = {
        make_variable("basin", Type::integer,
                      "attractor's number; -1 undecided, -2 unbounded, -3 failed")
            .as(Role::label)
            .titled("basin")
            .shaded_by("capture_time"),
        make_variable("capture_time", Type::real, "capture time", problem.model.unit_of("t"))
            .as(Role::time)
            .secondary()};
    final_names = BasinFinisher::names(problem.model);
  }

  void take_grid() override {
    slices_.emplace(problem, *system);
    if (slices_->starting().empty()) {
      refuse(
          where_,
          "[basins] needs an axis over starts, such as a state in [sweep]. Over parameters alone, "
          "make a period map: [bifurcation] with keep = 0");
    }
    if (slices_->count() > most_slices) {
      refuse(where_, "the axes that change the equations cut the job into " +
                         std::to_string(slices_->count()) +
                         " slices, more than the limit of 10000 for [basins]. A period map has "
                         "none: [bifurcation] with keep = 0");
    }
  }

  std::int64_t pieces() const override { return slices_->count(); }
  std::int64_t piece_for(std::int64_t point) const override { return slices_->slice_of(point); }

  Bytes prepare(const Solver& solver, std::int64_t slice, bool needed) const override {
    std::vector<Course> courses;
    for (const std::int64_t place :
         sample_below(slices_->points_each(), needed ? survey_size : 0, 1)) {
      set_limits(
          courses.emplace_back(problem.start(slices_->point(slice, place)), section_.space()));
    }
    Bytes catalogue;
    survey({section_, field_, solver}, std::move(courses)).write(catalogue);
    return catalogue;
  }

  void adopt(std::span<const std::byte> prepared) override {
    catalogues_.clear();
    for (ByteReader in(prepared); !in.done() && std::ssize(catalogues_) < slices_->count();) {
      catalogues_.push_back(Catalogue::read(in));
    }
    catalogues_.resize(slices_->count());
  }

  void compute(const Solver& solver, Batch& batch, Tile& tile) const override {
    std::vector<std::pair<const Catalogue*, std::shared_ptr<const Attractor>>> finds;
    // Most orbits are so short that allocating a course for each would cost a fifth of the time.
    std::vector<Course> courses;
    for (std::size_t first = 0; first < batch.rows.size(); first += most_at_once) {
      courses.resize(std::min(most_at_once, batch.rows.size() - first),
                     Course({}, section_.space()));
      std::vector<const Catalogue*> catalogues;
      for (std::size_t i = 0; i < courses.size(); ++i) {
        const std::int64_t point = tile.points[batch.rows[first + i]];
        catalogues.push_back(&catalogues_[slices_->slice_of(point)]);
        courses[i].renew();
        courses[i].start = batch.starts[first + i];
        set_limits(courses[i]);
        courses[i].glance = catalogues.back()->glance;
      }
      const std::vector<Classified> results =
          classify({section_, field_, solver}, courses, catalogues);
      for (std::size_t i = 0; i < results.size(); ++i) {
        const Classified& result = results[i];
        const std::size_t row = batch.rows[first + i];
        tile.status[row] = result.status;
        tile.columns[0].integer(row) = result.label;
        tile.columns[1].real(row) = result.time;
        if (!result.find) {
          continue;
        }
        const auto same = std::ranges::find_if(finds, [&](const auto& find) {
          return find.first == catalogues[i] &&
                 same_attractor(section_.space(), *find.second, *result.find,
                                solver.flow.accuracy());
        });
        tile.columns[0].integer(row) = first_find + static_cast<int>(same - finds.begin());
        if (same == finds.end()) {
          finds.emplace_back(catalogues[i], result.find);
          result.find->write(tile.blob);
        }
      }
    }
  }

  std::unique_ptr<Finisher> finisher() const override {
    return std::make_unique<BasinFinisher>(problem, section_.space(), *slices_, catalogues_, box_);
  }

  double span(const Start& start) const override {
    constexpr double usual_share = 0.02;
    return usual_share * duration_.in_time(start);
  }

  Recording recording(const Start& start) const override {
    return Recording::of(duration_.amount.at(start.parameters.data()), duration_.in_periods);
  }

  bool agree(const Tile& a, const Tile& b, std::size_t row) const override {
    return a.columns[0].integer(row) == b.columns[0].integer(row);
  }

  /// Each label becomes that of the stored attractor with the same period that lies nearest.
  void relabel_as(const StoredTables& stored, Tile& tile) const override {
    const std::vector<Attractor> finds = read_finds(tile.blob);
    const std::size_t count = stored.at("attractor").size();
    for (std::size_t row = 0; row < tile.points.size(); ++row) {
      std::int32_t& label = tile.columns[0].integer(row);
      if (label < 0) {
        continue;
      }
      const std::int64_t slice = slices_->slice_of(tile.points[row]);
      const Attractor& ours =
          label < first_find ? catalogues_[slice].attractors[label] : finds[label - first_find];
      std::pair<double, int> nearest{std::numeric_limits<double>::infinity(), first_find};
      for (std::size_t a = 0; a < count; ++a) {
        if (stored.at("attractor_period").at(slice * count + a) == ours.period) {
          nearest = std::min(nearest, {set_distance(section_.space(), ours,
                                                    stored_points(stored, slice * count + a)),
                                       static_cast<int>(a)});
        }
      }
      label = nearest.second;
    }
  }

 private:
  void set_limits(Course& course) const {
    if (course.start.valid) {
      course.limit = duration_.in_returns(course.start);
      course.bound = bound_ ? bound_->at(course.start.parameters.data())
                            : 1e6 * section_.space().scale(course.start.state.data());
    }
  }

  Attractor stored_points(const StoredTables& stored, std::size_t entry) const {
    Attractor attractor;
    const std::size_t samples = stored.at("attractor_sample").size();
    for (std::size_t i = entry * samples; i < (entry + 1) * samples; ++i) {
      for (const std::string& state : problem.model.states) {
        attractor.points.push_back(stored.at("attractor_" + state).at(i));
      }
    }
    std::erase_if(attractor.points, [](double value) { return std::isnan(value); });
    return attractor;
  }

  Section section_;
  Field field_;
  Where where_;
  Duration duration_;
  std::optional<Quantity> bound_;
  std::int64_t box_;
  std::optional<Slices> slices_;
  std::vector<Catalogue> catalogues_;
};

}  // namespace

AnalysisKind basins_kind() {
  return {"basins",
          "attractors and their basins",
          basin_keys,
          read_analysis<Basins>,
          {.title = "Basins of attraction",
           .axes = MapAxes::initial_conditions,
           .reads_section = true}};
}

}  // namespace chaosweep
