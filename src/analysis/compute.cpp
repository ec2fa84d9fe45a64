#include "analysis/compute.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace chaosweep {
namespace {

using WallClock = std::chrono::steady_clock;
/// Is told of each initial condition that an analysis is given. The last for a point is the one
/// that counts.
using Observer = std::function<void(const Analysis&, std::int64_t point, const InitialCondition&)>;

Batch batch_of(const Analysis& analysis, const Tile& tile, std::vector<std::size_t> rows) {
  Batch batch{std::vector<InitialCondition>(rows.size()), std::move(rows)};
  for (std::size_t i = 0; i < batch.rows.size(); ++i) {
    analysis.problem().initial_condition(tile.points[batch.rows[i]], batch.initial[i]);
    analysis.set_up(batch.initial[i]);
  }
  return batch;
}

/// The tiles of a chain, in progress. The lines of a tile advance side by side, one lane each.
class ChainRun {
 public:
  ChainRun(const Chain& chain, const std::vector<std::int64_t>& points, Observer observe = {})
      : chain_(chain), observe_(std::move(observe)) {
    for (const Stage& stage : chain) {
      TileProgress& own = progress.emplace_back(stage.analysis, points);
      if (stage.checkpoints != nullptr) {
        own.restore(stage.checkpoints->saved);
      }
    }
    // The first stage is saved last, so the other has at least its steps, unless some are damaged.
    if (progress.back().done < progress[0].done) {
      progress[0] = TileProgress(chain[0].analysis, points);
    }
    progress.back().done = progress[0].done;
  }

  bool finished() const { return progress[0].done == progress[0].steps(); }

  void step() {
    TileProgress& first = progress[0];
    Batch batch = batch_of(chain_[0].analysis, first.tile, first.rows(first.done));
    if (first.continues(first.done)) {
      continue_lines(batch);
    }
    compute(0, batch);
    if (chain_.size() > 1) {
      revise(batch, continue_orbits(batch));
      progress[1].ended = batch.initial;
    }
    first.ended = std::move(batch.initial);
    progress.back().done = first.done = first.done + 1;
  }

  std::vector<TileProgress> progress;

 private:
  void compute(std::size_t stage, Batch& batch) {
    const Analysis& analysis = chain_[stage].analysis;
    Tile& tile = progress[stage].tile;
    for (std::size_t i = 0; observe_ && i < batch.rows.size(); ++i) {
      observe_(analysis, tile.points[batch.rows[i]], batch.initial[i]);
    }
    analysis.compute(chain_[stage].integrator, batch, tile);
  }

  void continue_lines(Batch& batch) const {
    const TileProgress& first = progress[0];
    const Analysis& analysis = chain_[0].analysis;
    const std::vector<std::size_t> before = first.rows(first.done - 1);
    std::vector<InitialCondition*> continued;
    std::vector<InitialCondition> fresh;
    for (std::size_t line = 0; line < before.size(); ++line) {
      if (first.tile.status[before[line]] == Status::ok && batch.initial[line].valid) {
        fresh.push_back(batch.initial[line]);
        continued.push_back(&batch.initial[line]);
        continue_from(first.ended[line], batch.initial[line]);
      }
    }
    disturb(analysis.field(), chain_[0].integrator, continued, fresh,
            [&](const InitialCondition& initial) { return analysis.span(initial); });
    for (InitialCondition* initial : continued) {
      analysis.set_up(*initial);
    }
  }

  /// The orbits that a stage has ended, as a batch for the other. Those that failed start afresh.
  Batch handed_to(std::size_t stage, const Batch& ended) const {
    const Analysis& analysis = chain_[stage].analysis;
    Batch batch = batch_of(analysis, progress[stage].tile, ended.rows);
    for (std::size_t i = 0; i < batch.rows.size(); ++i) {
      if (progress[1 - stage].tile.status[batch.rows[i]] == Status::ok) {
        continue_from(ended.initial[i], batch.initial[i]);
        analysis.set_up(batch.initial[i]);
      }
    }
    return batch;
  }

  Batch continue_orbits(const Batch& ended) {
    Batch batch = handed_to(1, ended);
    compute(1, batch);
    return batch;
  }

  /// An orbit may settle while the second stage has it. Then both are computed again from there.
  void revise(Batch& first, const Batch& second) {
    const Analysis& analysis = chain_[0].analysis;
    Batch open;
    for (std::size_t i = 0; i < second.rows.size(); ++i) {
      if (analysis.is_provisional(progress[0].tile, second.rows[i]) &&
          progress[1].tile.status[second.rows[i]] == Status::ok) {
        open.initial.push_back(second.initial[i]);
        open.rows.push_back(second.rows[i]);
      }
    }
    const Batch later = handed_to(0, open);
    Batch trial{later.initial, std::vector<std::size_t>(later.rows.size())};
    std::iota(trial.rows.begin(), trial.rows.end(), 0);
    std::vector<std::int64_t> points;
    std::ranges::transform(later.rows, std::back_inserter(points),
                           [&](std::size_t row) { return progress[0].tile.points[row]; });
    Tile scratch(analysis.variables(), std::move(points));
    analysis.compute(chain_[0].integrator, trial, scratch);
    Batch settled;
    for (std::size_t i = 0; i < later.rows.size(); ++i) {
      if (scratch.status[i] == Status::ok && !analysis.is_provisional(scratch, i)) {
        settled.initial.push_back(later.initial[i]);
        settled.rows.push_back(later.rows[i]);
      }
    }
    compute(0, settled);
    continue_orbits(settled);
    for (std::size_t i = 0; i < settled.rows.size(); ++i) {
      first.initial[std::ranges::find(first.rows, settled.rows[i]) - first.rows.begin()] =
          settled.initial[i];
    }
  }

  const Chain& chain_;
  Observer observe_;
};

/// Along a line the interval grows from 0.1 s to 10 s with the time that the tile has taken, so
/// that one that runs for days has thousands of checkpoints and not millions. Other work is worth
/// saving twice only if it is slow.
WallClock::duration checkpoint_interval(Follow follow, WallClock::duration spent) {
  if (follow == Follow::none) {
    return std::chrono::seconds(2);
  }
  return std::clamp<WallClock::duration>(spent / 16, std::chrono::milliseconds(100),
                                         std::chrono::seconds(10));
}

std::vector<Tile> compute_in_steps(const Chain& chain, const std::vector<std::int64_t>& points) {
  ChainRun run(chain, points);
  const WallClock::time_point began = WallClock::now();
  WallClock::time_point saved_at = began;
  std::int64_t saved = run.progress[0].done;
  const auto save = [&] {
    for (std::size_t stage = chain.size(); stage-- > 0;) {
      TileProgress& progress = run.progress[stage];
      if (chain[stage].checkpoints != nullptr && saved < progress.done) {
        chain[stage].checkpoints->save(
            progress.checkpoint_from(saved),
            progress.rows_before(progress.done) - progress.rows_before(saved),
            (WallClock::now() - saved_at) / std::ssize(chain));
      }
    }
    saved = run.progress[0].done;
    saved_at = WallClock::now();
  };
  try {
    while (!run.finished()) {
      run.step();
      if (WallClock::now() - saved_at >
          checkpoint_interval(chain[0].analysis.plan().follow, saved_at - began)) {
        save();
      }
    }
  } catch (const Cancelled&) {
    save();
    throw;
  }
  // The tile's other analyses may still take long.
  if (saved > 0) {
    save();
  }
  std::vector<Tile> tiles;
  for (TileProgress& progress : run.progress) {
    tiles.push_back(std::move(progress.tile));
  }
  return tiles;
}

std::vector<std::size_t> first_rows(std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

std::vector<Tile> compute_tiles(const Chain& chain, const std::vector<std::int64_t>& points) {
  const auto& [analysis, integrator, checkpoints] = chain[0];
  std::vector<Tile> tiles;
  if (chain.size() == 1 && analysis.plan().follow == Follow::none && checkpoints == nullptr) {
    Tile& tile = tiles.emplace_back(analysis.variables(), points);
    Batch batch = batch_of(analysis, tile, first_rows(points.size()));
    analysis.compute(integrator, batch, tile);
  } else {
    tiles = compute_in_steps(chain, points);
  }
  for (Tile& tile : tiles) {
    std::ranges::for_each(tile.columns, &Column::make_canonical);
  }
  return tiles;
}

Batch initial_conditions_of(const Chain& chain, const Analysis& analysis,
                            std::span<const std::int64_t> points) {
  const Tile empty({}, {points.begin(), points.end()});
  Batch batch = batch_of(analysis, empty, first_rows(points.size()));
  const bool follows = analysis.plan().follow != Follow::none;
  if (!follows && chain.size() == 1) {
    return batch;
  }
  std::map<std::int64_t, std::size_t> places;
  std::set<std::int64_t> needed;
  const std::int64_t length = follows ? line_length(analysis.problem().grid) : 1;
  for (std::size_t i = 0; i < points.size(); ++i) {
    places[points[i]] = i;
    for (std::int64_t k = 0; k < length && !needed.contains(points[i] / length * length + k); ++k) {
      needed.insert(points[i] / length * length + k);
    }
  }
  // A few lines at a time, since each holds all its results.
  for (auto next = needed.begin(); next != needed.end();) {
    std::vector<std::int64_t> some;
    for (; next != needed.end() && (some.size() < 256 || *next % length != 0); ++next) {
      some.push_back(*next);
    }
    ChainRun run(chain, some,
                 [&](const Analysis& given, std::int64_t point, const InitialCondition& initial) {
                   if (&given == &analysis && places.contains(point)) {
                     batch.initial[places.at(point)] = initial;
                   }
                 });
    while (!run.finished()) {
      run.step();
    }
  }
  return batch;
}

}  // namespace chaosweep
