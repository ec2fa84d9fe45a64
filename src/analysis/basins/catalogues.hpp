// The preparation of [basins]: a catalogue of attractors for each slice of the grid.
#pragma once

#include "analysis/analysis.hpp"
#include "analysis/basins/search.hpp"
#include "analysis/option_reader.hpp"
#include "analysis/slices.hpp"

namespace chaosweep {

struct BasinOptions {
  static BasinOptions read(OptionReader& table);

  /// Makes `orbit` the one from this initial condition, with the job's duration and limits.
  void set_up(SectionOrbit& orbit, const InitialCondition& initial,
              const Integrator& integrator) const;

  PoincareSection section;
  Where where;
  SweptDuration duration;
  std::int64_t box = 0;
};

class Catalogues final : public Preparation {
 public:
  /// `labels` is the variable that the Finisher renumbers.
  Catalogues(const Analysis& analysis, const BasinOptions& options, Output<std::int32_t> labels)
      : analysis_(analysis), problem_(analysis.problem()), options_(options), labels_(labels) {}

  const Catalogue& of_point(std::int64_t point) const { return catalogues_[task_for(point)]; }

  /// For the orbits of a point whose job gives none.
  double default_bound(std::int64_t point) const { return bounds_[task_for(point)]; }

  void divide_into_tasks() override;
  std::int64_t tasks() const override { return slices_->count(); }
  std::int64_t task_for(std::int64_t point) const override { return slices_->slice_of(point); }
  Bytes run_task(const Integrator& integrator, std::int64_t slice, bool needed) const override;
  void adopt(std::span<const std::byte> results) override;

  std::unique_ptr<Finisher> finisher() const override;
  std::vector<std::string> table_names() const override;

 private:
  const Analysis& analysis_;
  const Problem& problem_;
  const BasinOptions& options_;
  Output<std::int32_t> labels_;
  std::optional<Slices> slices_;
  std::vector<Catalogue> catalogues_;
  std::vector<double> bounds_;
};

}  // namespace chaosweep
