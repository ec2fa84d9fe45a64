#include "analysis/basins/catalogues.hpp"

#include "analysis/basins/finish.hpp"
#include "analysis/basins/survey.hpp"

namespace chaosweep {
namespace {

constexpr std::int64_t most_slices = 10'000;
/// The number of initial conditions from which a slice is searched for attractors.
constexpr std::int64_t survey_size = 256;

Attractor stored_points(const Model& model, const StoredTables& stored, std::size_t entry) {
  Attractor attractor;
  const std::size_t samples = stored.at("attractor_sample").size();
  for (std::size_t i = entry * samples; i < (entry + 1) * samples; ++i) {
    for (const std::string& state : model.states) {
      attractor.points.push_back(stored.at("attractor_" + state).at(i));
    }
  }
  std::erase_if(attractor.points, [](double value) { return std::isnan(value); });
  return attractor;
}

}  // namespace

BasinOptions BasinOptions::read(OptionReader& table) {
  BasinOptions options{table.section(), VectorField(table.model()), table.where(),
                       table.duration(2000, 10000)};
  if (const Value* bound = table.find("bound")) {
    options.bound = table.positive("bound", *bound);
  }
  options.box = table.count("box", 5, 1, 1000);
  if (!options.section.defines_map()) {
    refuse(table.where(),
           "[basins] needs a section on which the state alone says what comes next: the strobe for "
           "equations that depend on time, so leave out [section]");
  }
  return options;
}

void BasinOptions::set_up(SectionOrbit& orbit, const InitialCondition& initial,
                          const Integrator& integrator) const {
  orbit.reuse(initial, integrator.limits());
  if (initial.valid) {
    orbit.duration = duration.at(initial);
    orbit.limits.bound = bound ? bound->at(initial.parameters.data())
                               : 1e6 * section.space().scale(initial.state.data());
  }
}

void Catalogues::divide_into_tasks() {
  slices_.emplace(problem_, options_.section.system());
  if (slices_->initial_dimensions().empty()) {
    refuse(options_.where,
           "[basins] needs an axis over starts, such as a state in [sweep]. Over parameters alone, "
           "make a period map: [bifurcation] with keep = 0");
  }
  if (slices_->count() > most_slices) {
    refuse(options_.where,
           "the axes that change the equations cut the job into " +
               std::to_string(slices_->count()) +
               " slices, more than the limit of 10000 for [basins]. A period map has "
               "none: [bifurcation] with keep = 0");
  }
}

Bytes Catalogues::run_task(const Integrator& integrator, std::int64_t slice, bool needed) const {
  const SearchContext context{{options_.section, integrator}, options_.field};
  const std::vector<std::int64_t> places =
      sample_below(slices_->points_each(), needed ? survey_size : 0, 1);
  std::vector<SectionOrbit> orbits(places.size(), context.blank_orbit());
  for (std::size_t i = 0; i < places.size(); ++i) {
    options_.set_up(orbits[i], problem_.initial_condition(slices_->point(slice, places[i])),
                    integrator);
  }
  Bytes catalogue;
  survey(context, std::move(orbits)).write(catalogue);
  return catalogue;
}

void Catalogues::adopt(std::span<const std::byte> results) {
  catalogues_.clear();
  for (ByteReader in(results); !in.done() && std::ssize(catalogues_) < tasks();) {
    catalogues_.push_back(Catalogue::read(in));
  }
  catalogues_.resize(tasks());
}

std::unique_ptr<Finisher> Catalogues::finisher() const {
  return std::make_unique<BasinFinisher>(problem_, options_.section.space(), *slices_, catalogues_,
                                         labels_, options_.box);
}

std::vector<std::string> Catalogues::table_names() const {
  return BasinFinisher::names(problem_.model);
}

void Catalogues::relabel_as(const StoredTables& stored, Tile& tile) const {
  const std::vector<Attractor> finds = read_new_attractors(tile.blob);
  const std::size_t count = stored.at("attractor").size();
  for (std::size_t row = 0; row < tile.points.size(); ++row) {
    std::int32_t& label = tile.at(labels_, row);
    if (label < 0) {
      continue;
    }
    const std::int64_t slice = slices_->slice_of(tile.points[row]);
    const Attractor& ours = label < first_new_label ? catalogues_[slice].attractors[label]
                                                    : finds[label - first_new_label];
    std::pair<double, int> nearest{std::numeric_limits<double>::infinity(), first_new_label};
    for (std::size_t a = 0; a < count; ++a) {
      if (stored.at("attractor_period").at(slice * count + a) == ours.period) {
        nearest = std::min(nearest,
                           {set_distance(options_.section.space(), ours,
                                         stored_points(problem_.model, stored, slice * count + a)),
                            static_cast<int>(a)});
      }
    }
    label = nearest.second;
  }
}

}  // namespace chaosweep
